// Targets, from their messages to the real-time loop.

#ifndef IMPEDANCE__TARGET_TOPIC_HPP_
#define IMPEDANCE__TARGET_TOPIC_HPP_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ft_payload_control/impedance/arm_model.hpp"
#include "geometry_msgs/msg/pose_stamped.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "realtime_tools/realtime_thread_safe_box.hpp"
#include "sensor_msgs/msg/joint_state.hpp"

namespace ft_payload_control::impedance
{

/// Throws std::invalid_argument unless the message holds a pose in the frame `root`.
inline Eigen::Isometry3d to_target(
  const geometry_msgs::msg::PoseStamped & message, const std::string & root)
{
  if (message.header.frame_id != root) {
    throw std::invalid_argument("its frame_id must be '" + root + "'");
  }
  const auto & p = message.pose.position;
  const auto & o = message.pose.orientation;
  const Eigen::Vector3d position(p.x, p.y, p.z);
  const Eigen::Quaterniond rotation(o.w, o.x, o.y, o.z);
  if (!std::isfinite(position.norm()) || !(std::abs(rotation.norm() - 1) < 0.01)) {
    throw std::invalid_argument("it must be finite, with a unit quaternion");
  }
  return Eigen::Translation3d(position) * rotation.normalized();
}

/// Throws std::invalid_argument unless the message holds a position for each of `joints`.
inline Joints to_target(
  const sensor_msgs::msg::JointState & message, const std::vector<std::string> & joints)
{
  Joints target(joints.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    const auto & names = message.name;
    const auto at =
      static_cast<size_t>(std::find(names.begin(), names.end(), joints[i]) - names.begin());
    if (
      at >= std::min(names.size(), message.position.size()) ||
      !std::isfinite(message.position[at])) {
      throw std::invalid_argument("it has no finite position for '" + joints[i] + "'");
    }
    target[static_cast<Eigen::Index>(i)] = message.position[at];
  }
  return target;
}

/// The newest target of a topic, while it is fresh. A bad message withdraws the one before it.
template <class Message, class Target>
class TargetTopic
{
public:
  /// `context` is what `to_target` needs. With a timeout of zero, a target stays fresh.
  template <class Context>
  TargetTopic(
    rclcpp_lifecycle::LifecycleNode & node, const std::string & topic, double timeout_s,
    const Context & context)
  : timeout_s_(timeout_s)
  {
    auto receive = [=, box = box_, clock = node.get_clock(),
                    logger = node.get_logger()](const Message & message) {
      Received received{std::nullopt, box->get().number + 1};
      try {
        const double stamp_s = message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec;
        if (timeout_s > 0 && stamp_s != 0 && clock->now().seconds() - stamp_s > timeout_s) {
          throw std::invalid_argument("its stamp is older than target.timeout_s");
        }
        received.target = to_target(message, context);
      } catch (const std::invalid_argument & error) {
        RCLCPP_WARN_THROTTLE(
          logger, *clock, 1000, "A target on %s is refused: %s.", topic.c_str(), error.what());
      }
      box->set(received);
    };
    subscription_ = node.create_subscription<Message>(topic, rclcpp::QoS(1).best_effort(), receive);
  }

  /// On activation: what came before it does not count.
  void reset() { newest_ = {std::nullopt, box_->get().number}; }

  /// Call once in each cycle.
  const std::optional<Target> & fresh(double period_s)
  {
    age_s_ += period_s;
    if (const auto received = box_->try_get(); received && received->number != newest_.number) {
      newest_ = *received;
      age_s_ = 0.0;
    }
    if (timeout_s_ > 0 && age_s_ > timeout_s_) {
      newest_.target.reset();
    }
    return newest_.target;
  }

private:
  struct Received
  {
    std::optional<Target> target;
    std::uint64_t number = 0;
  };
  using Box = realtime_tools::RealtimeThreadSafeBox<Received>;

  double timeout_s_;
  double age_s_ = 0.0;
  Received newest_;
  std::shared_ptr<Box> box_ = std::make_shared<Box>();
  typename rclcpp::Subscription<Message>::SharedPtr subscription_;
};

}  // namespace ft_payload_control::impedance

#endif  // IMPEDANCE__TARGET_TOPIC_HPP_
