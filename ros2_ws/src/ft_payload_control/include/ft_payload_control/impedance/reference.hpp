#ifndef FT_PAYLOAD_CONTROL__IMPEDANCE__REFERENCE_HPP_
#define FT_PAYLOAD_CONTROL__IMPEDANCE__REFERENCE_HPP_

#include <algorithm>

#include "ft_payload_control/impedance/arm_model.hpp"

namespace ft_payload_control::impedance
{

/// Brings `velocity` one step nearer to that which closes `error` without overshoot.
///
/// dv/dt = 4 k (k e − v) is critically damped, with k = 5/s. The wanted velocity k e is capped at
/// `speed`, and the acceleration at k times that. An error of zero brakes.
template <class Vector>
Vector approach(const Vector & error, const Vector & velocity, double speed, double dt)
{
  constexpr double kRate = 5.0;
  const Vector wanted = error * std::min(kRate, speed / error.norm());
  const Vector change = wanted - velocity;
  return velocity + change * dt * std::min(4 * kRate, kRate * speed / change.norm());
}

/// The displacement and the rotation vector that take `from` to `to`, along their parent's axes.
inline Vector6 difference(const Eigen::Isometry3d & to, const Eigen::Isometry3d & from)
{
  const Eigen::AngleAxisd rotation(to.linear() * from.linear().transpose());
  Vector6 result;
  result << to.translation() - from.translation(), rotation.angle() * rotation.axis();
  return result;
}

/// Moves `pose` by such a difference.
inline void displace(Eigen::Isometry3d & pose, const Vector6 & step)
{
  const Eigen::AngleAxisd rotation(step.tail<3>().norm(), step.tail<3>().normalized());
  pose.translation() += step.head<3>();
  pose.linear() = (rotation * Eigen::Quaterniond(pose.linear())).normalized().toRotationMatrix();
}

}  // namespace ft_payload_control::impedance

#endif  // FT_PAYLOAD_CONTROL__IMPEDANCE__REFERENCE_HPP_
