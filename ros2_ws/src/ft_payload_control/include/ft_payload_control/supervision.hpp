// A plugin's link to the program that supervises it: `~/heartbeat` in, and `~/fault` out.

#ifndef FT_PAYLOAD_CONTROL__SUPERVISION_HPP_
#define FT_PAYLOAD_CONTROL__SUPERVISION_HPP_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "ft_payload_control/fault.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "std_msgs/msg/empty.hpp"
#include "std_msgs/msg/string.hpp"

namespace ft_payload_control
{

/// Construct it in `on_configure`. Its methods are safe in a real-time loop.
class Supervision
{
public:
  /// With a timeout of zero, no heartbeat is expected.
  Supervision(rclcpp_lifecycle::LifecycleNode & node, double heartbeat_timeout_s)
  : timeout_s_(heartbeat_timeout_s)
  {
    // The callbacks own what they touch, because the executor may still run one during a cleanup.
    heartbeat_ = node.create_subscription<std_msgs::msg::Empty>(
      "~/heartbeat", rclcpp::QoS(1).best_effort(),
      [shared = shared_](const std_msgs::msg::Empty &) { shared->heard = true; });
    // No lifecycle publisher: that would fall silent when the fault deactivates the plugin.
    auto publisher = rclcpp::create_publisher<std_msgs::msg::String>(
      node, "~/fault", rclcpp::QoS(1).transient_local());
    timer_ = node.create_wall_timer(
      std::chrono::milliseconds(20), [shared = shared_, publisher, logger = node.get_logger()] {
        const Fault fault = shared->fault;
        if (fault == shared->published) {
          return;
        }
        shared->published = fault;
        publisher->publish(std_msgs::msg::String().set__data(name(fault)));
        RCLCPP_WARN_EXPRESSION(logger, fault != Fault::none, "Fault: %s", name(fault));
      });
  }

  /// On activation: clears the fault, and starts to wait for a heartbeat.
  void reset() noexcept
  {
    unheard_s_ = 0.0;
    report(Fault::none);
  }

  /// Call once in each cycle. One long cycle loses nothing: the executor may have stalled too.
  bool heartbeat_lost(double period_s) noexcept
  {
    unheard_s_ =
      shared_->heard.exchange(false) ? 0.0 : unheard_s_ + std::min(period_s, timeout_s_ / 4);
    return timeout_s_ > 0.0 && unheard_s_ > timeout_s_;
  }

  void report(Fault fault) noexcept { shared_->fault = fault; }

private:
  struct Shared
  {
    std::atomic<bool> heard{false};
    std::atomic<Fault> fault{Fault::none};
    std::optional<Fault> published;
  };

  double timeout_s_;
  double unheard_s_ = 0.0;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  rclcpp::Subscription<std_msgs::msg::Empty>::SharedPtr heartbeat_;
  rclcpp::TimerBase::SharedPtr timer_;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__SUPERVISION_HPP_
