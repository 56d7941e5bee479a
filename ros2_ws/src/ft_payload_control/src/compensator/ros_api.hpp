// The compensator's topics, services and live parameters.

#ifndef COMPENSATOR__ROS_API_HPP_
#define COMPENSATOR__ROS_API_HPP_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "from_parameters.hpp"
#include "geometry_msgs/msg/inertia_stamped.hpp"
#include "geometry_msgs/msg/wrench_stamped.hpp"
#include "handover.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "realtime_tools/realtime_publisher.hpp"
#include "realtime_tools/realtime_thread_safe_box.hpp"
#include "std_msgs/msg/bool.hpp"
#include "std_msgs/msg/empty.hpp"
#include "std_srvs/srv/trigger.hpp"
#include "weighing_messages.hpp"

namespace ft_payload_control::compensator
{

/// Owns the Compensator, which only the real-time loop touches.
///
/// All callbacks are in the node's default group, as its parameter services are. So they run one at
/// a time, and never see half of a request that sets a calibration.
class RosApi : public std::enable_shared_from_this<RosApi>
{
public:
  RosApi(
    rclcpp_lifecycle::LifecycleNode & node,
    std::shared_ptr<compensator_parameters::ParamListener> listener, const Params & params,
    Compensator::Settings settings)
  : compensator_(std::move(settings)),
    listener_(std::move(listener)),
    configured_(params),
    offered_(params),
    logger_(node.get_logger()),
    wrench_(rclcpp::create_publisher<WrenchStamped>(node, "~/wrench", 100)),
    valid_(rclcpp::create_publisher<Bool>(node, "~/valid", 10)),
    contact_(rclcpp::create_publisher<Bool>(node, "~/contact", 10)),
    workpiece_(rclcpp::create_publisher<InertiaStamped>(
      node, "~/workpiece", rclcpp::QoS(1).transient_local())),
    clock_(node.get_clock())
  {
    compensator_.offer(tool(params));
    message_.header.frame_id = output_frame(params);
    // Or the first copy of the frame's name would allocate in the loop.
    wrench_.lock();
    wrench_.msg_ = message_;
    wrench_.unlock();
    announce({});
  }

  /// Starts the callbacks. They hold this object, as the executor may run one during a cleanup.
  void listen(rclcpp_lifecycle::LifecycleNode & node)
  {
    const auto held = [weak = weak_from_this()](auto method, auto &... arguments) {
      if (const auto self = weak.lock()) {
        (self.get()->*method)(arguments...);
      }
    };
    const auto serve = [&](const std::string & name, void (RosApi::*method)(Trigger::Response &)) {
      return node.create_service<Trigger>(
        name, [held, method](
                const Trigger::Request::SharedPtr &,
                const Trigger::Response::SharedPtr & response) { held(method, *response); });
    };
    // Its answer comes later, or the heartbeats would go unread meanwhile.
    weigh_ = node.create_service<Trigger>(
      "~/weigh", [held](const Caller & caller, const Trigger::Request::SharedPtr &) {
        held(&RosApi::begin_weighing, caller);
      });
    handles_ = {
      node.create_wall_timer(tick, [held] { held(&RosApi::poll); }),
      node.create_subscription<std_msgs::msg::Empty>(
        "sensor_zeroed", 10, [held](const std_msgs::msg::Empty &) { held(&RosApi::note_zeroing); }),
      serve("~/tare", &RosApi::tare), serve("~/release", &RosApi::release)};
  }

  /// In the loop: the compensator, once it has had all that was asked of it.
  Compensator & compensator() noexcept
  {
    if (has_offer_.exchange(false)) {
      if (const auto tool = offer_.try_get()) {
        compensator_.offer(*tool);
      } else {
        has_offer_ = true;
      }
    }
    if (zeroed_.exchange(false)) {
      compensator_.sensor_zeroed();
    }
    if (released_.exchange(false)) {
      compensator_.release();
    }
    handover_.serve();
    carries_ = compensator_.carries();
    return compensator_;
  }

  /// In the loop. A fault gives zeros, since some listeners hold the last wrench for ever.
  void publish(const rclcpp::Time & time, double period_s, const Compensator::Output & output)
  {
    note(output);
    credit_ = std::min(credit_ + period_s * configured_.publish_rate_hz, 2.0);
    const bool due = configured_.publish_rate_hz == 0.0 || credit_ >= 1.0 - 1e-9;
    if (output.fault == Fault::none ? !(due && output.valid) : !due && output.fault == published_) {
      return;
    }
    const Wrench & w = output.external;
    message_.header.stamp = time;
    message_.wrench.force.set__x(w[0]).set__y(w[1]).set__z(w[2]);
    message_.wrench.torque.set__x(w[3]).set__y(w[4]).set__z(w[5]);
    if (wrench_.try_publish(message_)) {
      credit_ = std::max(credit_ - 1.0, 0.0);
      published_ = output.fault;
    }
  }

  /// In the loop, or while it does not run.
  void note(const Compensator::Output & output) noexcept
  {
    is_valid_ = output.valid;
    in_contact_ = output.contact;
    fault_ = output.fault;
  }

  void set_active(bool active) noexcept { active_ = active; }

private:
  using Bool = std_msgs::msg::Bool;
  using Caller = std::shared_ptr<rmw_request_id_t>;
  using InertiaStamped = geometry_msgs::msg::InertiaStamped;
  using Trigger = std_srvs::srv::Trigger;
  using WrenchStamped = geometry_msgs::msg::WrenchStamped;

  static constexpr std::chrono::milliseconds tick{10};
  static constexpr int ticks_per_beat = 10;

  void poll()
  {
    follow_parameters();
    send_flags();
    if (weighing_for_) {
      try_to_weigh();
    }
    if (announced_kg_ > 0.0 && !carries_) {
      announce({});
    }
  }

  void follow_parameters()
  {
    if (listener_->is_old(offered_)) {
      const Params params = listener_->get_params();
      if (calibration_of(params) != calibration_of(offered_)) {  // a repeat undoes no tare
        offer_.set(checked_tool(params));
        has_offer_ = true;
      }
      offered_ = params;
    }
  }

  void send_flags()
  {
    const std::pair<bool, bool> flags{is_valid_, in_contact_};
    if (flags != sent_ || (active_ && ++ticks_ >= ticks_per_beat)) {
      valid_->publish(Bool().set__data(flags.first));
      if (flags.first) {
        contact_->publish(Bool().set__data(flags.second));
      }
      sent_ = flags;
      ticks_ = 0;
    }
  }

  /// An unusable calibration ends the output, or the parameters would show one that is not in use.
  Tool checked_tool(const Params & params) const
  {
    try {
      require(
        params.sensor.link == configured_.sensor.link && params.base_link == configured_.base_link,
        "another sensor.link or base_link needs the controller to be configured again");
      return tool(params);
    } catch (const std::invalid_argument & error) {
      RCLCPP_ERROR(logger_, "The new calibration is unusable: %s.", error.what());
      return {};
    }
  }

  void note_zeroing() { zeroed_ = true; }

  /// Runs `job` in the loop. Returns why it did not, or an empty string.
  std::string in_loop(const std::function<void()> & job)
  {
    follow_parameters();
    return active_ && handover_.run(job) ? "" : "the controller is not running";
  }

  std::string why_not_at_rest() const
  {
    const Fault fault = fault_;
    const bool curable = is_valid_ || fault == Fault::none || fault == Fault::bias_invalid ||
                         fault == Fault::sensor_zeroed;
    return curable ? "the arm has not been at rest for half a second"
                   : std::string("the fault is ") + name(fault);
  }

  void tare(Trigger::Response & response)
  {
    std::optional<Wrench> change;
    const std::string refusal = in_loop([&] { change = compensator_.tare(); });
    response.success = change.has_value();
    response.message = change ? fmt::format(
                                  "the bias changed by {:.3f} N and {:.4f} N·m",
                                  change->head<3>().norm(), change->tail<3>().norm())
                              : "not tared: " + (refusal.empty() ? why_not_at_rest() : refusal);
    RCLCPP_INFO(logger_, "%s", response.message.c_str());
  }

  void begin_weighing(const Caller & caller)
  {
    if (weighing_for_) {
      answer(caller, false, "another weighing is under way");
    } else if (const auto refusal = in_loop([&] { compensator_.begin_weighing(); });
               !refusal.empty()) {
      answer(caller, false, refusal);
    } else {
      weighing_for_ = caller;
    }
  }

  void try_to_weigh()
  {
    Weighing result;
    std::string refusal = in_loop([&] {
      result = compensator_.weigh();
      carries_ = compensator_.carries();
    });
    if (const Fault fault = fault_; !is_valid_ && fault != Fault::none) {
      refusal = std::string("the fault is ") + name(fault);
    }
    if (result.outcome == Weighing::Outcome::weighed) {
      announce(result.piece);
      answer(std::exchange(weighing_for_, {}), true, as_json(result, configured_.sensor.link));
    } else if (!refusal.empty() || result.outcome != Weighing::Outcome::too_early) {
      answer(
        std::exchange(weighing_for_, {}), false,
        refusal.empty() ? why_not(result.outcome) : refusal);
    }
  }

  void answer(const Caller & caller, bool weighed, const std::string & words)
  {
    Trigger::Response response;
    response.set__success(weighed).set__message(weighed ? words : "not weighed: " + words);
    weigh_->send_response(*caller, response);
  }

  void release(Trigger::Response & response)
  {
    if (weighing_for_) {
      answer(std::exchange(weighing_for_, {}), false, "the workpiece was released meanwhile");
    }
    released_ = true;
    announce({});
    response.success = true;
  }

  void announce(const Workpiece & piece)
  {
    InertiaStamped message;
    message.header.stamp = clock_->now();
    message.header.frame_id = configured_.sensor.link;
    message.inertia.m = announced_kg_ = piece.mass_kg;
    message.inertia.com.set__x(piece.com_m.x()).set__y(piece.com_m.y()).set__z(piece.com_m.z());
    workpiece_->publish(message);
  }

  Compensator compensator_;
  std::shared_ptr<compensator_parameters::ParamListener> listener_;
  const Params configured_;
  Params offered_;
  rclcpp::Logger logger_;

  // From the executor to the loop.
  realtime_tools::RealtimeThreadSafeBox<Tool> offer_;
  std::atomic<bool> has_offer_{false};
  std::atomic<bool> zeroed_{false};
  std::atomic<bool> released_{false};
  Handover handover_;

  // From the loop to the executor.
  std::atomic<bool> active_{false};
  std::atomic<bool> is_valid_{false};
  std::atomic<bool> in_contact_{false};
  std::atomic<bool> carries_{false};
  std::atomic<Fault> fault_{Fault::none};

  WrenchStamped message_;
  double credit_ = 0.0;  // messages that are due
  Fault published_ = Fault::none;
  realtime_tools::RealtimePublisher<WrenchStamped> wrench_;
  rclcpp::Publisher<Bool>::SharedPtr valid_;
  rclcpp::Publisher<Bool>::SharedPtr contact_;
  rclcpp::Publisher<InertiaStamped>::SharedPtr workpiece_;
  rclcpp::Clock::SharedPtr clock_;
  rclcpp::Service<Trigger>::SharedPtr weigh_;
  Caller weighing_for_;
  double announced_kg_ = 0.0;
  std::pair<bool, bool> sent_{false, false};
  int ticks_ = 0;
  std::vector<std::shared_ptr<void>> handles_;
};

}  // namespace ft_payload_control::compensator

#endif  // COMPENSATOR__ROS_API_HPP_
