// Where a link is and how it moves, from the joints.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__CHAIN_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__CHAIN_HPP_

#include <Eigen/Geometry>
#include <vector>

#include "ft_payload_estimator/compensation.hpp"

namespace ft_payload_control
{

/// Position, velocity and acceleration, in one column for each joint. In rad or m, and s.
using JointMotion = Eigen::Matrix3Xd;

/// A frame in the base, with all vectors along the base's axes.
struct FrameMotion
{
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  ft_payload_estimator::Motion motion;

  /// Goes to a point of the same body: a += α × r + ω × (ω × r).
  void shift(const Eigen::Vector3d & offset_in_frame) noexcept
  {
    const Eigen::Vector3d r = pose.linear() * offset_in_frame;
    const Eigen::Vector3d swept = motion.angular_velocity.cross(r);
    pose.translation() += r;
    motion.acceleration +=
      motion.angular_acceleration.cross(r) + motion.angular_velocity.cross(swept);
  }

  /// Goes to a frame of the same body.
  void attach(const Eigen::Isometry3d & frame_T_next) noexcept
  {
    shift(frame_T_next.translation());
    pose.linear() = pose.linear() * frame_T_next.linear();
  }
};

/// The joints from the base to one link.
struct Chain
{
  struct Joint
  {
    Eigen::Isometry3d origin;  ///< in the frame of the joint before it, or in the base
    Eigen::Vector3d axis;      ///< of unit length
    bool slides;
    Eigen::Index column;  ///< in a `JointMotion`
  };

  std::vector<Joint> joints;
  Eigen::Isometry3d tip = Eigen::Isometry3d::Identity();  ///< the link, after the last joint

  /// The outward pass of the Newton–Euler recursion (Craig, Introduction to Robotics, 6.5).
  [[nodiscard]] FrameMotion at(const JointMotion & state) const noexcept
  {
    FrameMotion frame;
    auto & [acceleration, omega, alpha] = frame.motion;
    for (const Joint & joint : joints) {
      frame.attach(joint.origin);
      const double position = state(0, joint.column);
      const Eigen::Vector3d axis = frame.pose.linear() * joint.axis;
      const Eigen::Vector3d rate = axis * state(1, joint.column);
      if (joint.slides) {
        frame.shift(joint.axis * position);
        acceleration += axis * state(2, joint.column) + 2.0 * omega.cross(rate);
      } else {
        alpha += axis * state(2, joint.column) + omega.cross(rate);
        omega += rate;
        frame.pose.rotate(Eigen::AngleAxisd(position, joint.axis));
      }
    }
    frame.attach(tip);
    return frame;
  }
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__CHAIN_HPP_
