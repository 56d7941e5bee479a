// Gains that are set as parameters, on their way to the real-time loop.

#ifndef IMPEDANCE__LIVE_GAINS_HPP_
#define IMPEDANCE__LIVE_GAINS_HPP_

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "ft_payload_control/impedance/settings.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "realtime_tools/realtime_thread_safe_box.hpp"

namespace ft_payload_control::impedance
{

/// Refuses a change that would leave bad gains, and hands over the others.
class LiveGains
{
public:
  /// `gains` are the node's at present. The node runs its parameter callbacks one at a time.
  LiveGains(rclcpp_lifecycle::LifecycleNode & node, const Gains & gains)
  : accepted_(gains), box_(gains)
  {
    on_set_ = node.add_on_set_parameters_callback([this](const Changes & changes) {
      rcl_interfaces::msg::SetParametersResult result;
      try {
        std::ignore = changed_by(accepted_, changes);
        result.successful = true;
      } catch (const std::exception & error) {
        result.reason = error.what();
      }
      return result;
    });
    after_set_ = node.add_post_set_parameters_callback([this](const Changes & changes) {
      accepted_ = changed_by(accepted_, changes);
      box_.set(accepted_);
      waiting_ = true;
    });
  }

  /// On activation: the newest gains.
  Gains newest() { return box_.get(); }

  /// Call once in each cycle: gains that have come since the last.
  std::optional<Gains> arrived()
  {
    if (!waiting_.exchange(false)) {
      return std::nullopt;
    }
    auto result = box_.try_get();
    if (!result) {
      waiting_ = true;
    }
    return result;
  }

private:
  using Changes = std::vector<rclcpp::Parameter>;

  static Gains changed_by(Gains gains, const Changes & changes)
  {
    const auto joints = static_cast<size_t>(gains.joint_stiffness.size());
    for (const auto & change : changes) {
      const std::string & name = change.get_name();
      if (name == "joint.stiffness") {
        gains.joint_stiffness = one_or_each(name, change.as_double_array(), joints);
      } else if (name == "joint.damping") {
        gains.joint_damping = one_or_each(name, change.as_double_array(), joints);
      } else if (name == "cartesian.stiffness") {
        gains.cartesian_stiffness = one_or_each(name, change.as_double_array(), 6);
      } else if (name == "cartesian.damping") {
        gains.cartesian_damping = one_or_each(name, change.as_double_array(), 6);
      } else if (name == "null_space.stiffness") {
        gains.null_stiffness = change.as_double();
      } else if (name == "null_space.damping") {
        gains.null_damping = change.as_double();
      }
    }
    check(gains);
    return gains;
  }

  Gains accepted_;
  realtime_tools::RealtimeThreadSafeBox<Gains> box_;
  std::atomic<bool> waiting_{false};
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
  rclcpp::node_interfaces::PostSetParametersCallbackHandle::SharedPtr after_set_;
};

}  // namespace ft_payload_control::impedance

#endif  // IMPEDANCE__LIVE_GAINS_HPP_
