// Wrenches: force in N, then torque in N·m.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__WRENCH_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__WRENCH_HPP_

#include <Eigen/Geometry>

#include "ft_payload_estimator/compensation.hpp"

namespace ft_payload_control
{

using ft_payload_estimator::Wrench;

/// A bound on the length of a force, and one on that of a torque.
struct WrenchBound
{
  double force_N = 0.0;
  double torque_Nm = 0.0;

  [[nodiscard]] bool exceeded_by(const Wrench & wrench) const noexcept
  {
    return wrench.head<3>().norm() > force_N || wrench.tail<3>().norm() > torque_Nm;
  }
};

/// Along another frame's axes and about its origin: f′ = R f, and τ′ = R τ + p × R f.
inline Wrench moved(const Eigen::Isometry3d & target_T_source, const Wrench & wrench) noexcept
{
  Wrench result;
  result.head<3>() = target_T_source.linear() * wrench.head<3>();
  result.tail<3>() = target_T_source.linear() * wrench.tail<3>() +
                     target_T_source.translation().cross(result.head<3>());
  return result;
}

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__WRENCH_HPP_
