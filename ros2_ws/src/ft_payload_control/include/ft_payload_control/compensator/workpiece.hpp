// Weighing what a gripper holds, at rest.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__WORKPIECE_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__WORKPIECE_HPP_

#include <Eigen/Geometry>
#include <cmath>
#include <cstdint>

#include "ft_payload_control/compensator/wrench.hpp"

namespace ft_payload_control
{

/// A point mass.
struct Workpiece
{
  double mass_kg = 0.0;
  Eigen::Vector3d com_m = Eigen::Vector3d::Zero();
};

struct Weighing
{
  enum class Outcome : std::uint8_t
  {
    weighed,
    too_early,
    no_output,
    not_at_rest,
    touched,
    nothing_held
  };

  Outcome outcome = Outcome::too_early;
  Workpiece piece{};
  Eigen::Vector3d unseen_axis = Eigen::Vector3d::Zero();  ///< along gravity, of unit length
};

/// m = f · g / |g|², and the centre across gravity is g × τ / (m |g|²). All is in one frame.
///
/// @param near Along gravity the centre cannot be seen, and is put level with this point.
/// @param allowed What may stay unexplained, besides a twentieth of the load.
inline Weighing weigh(
  const Wrench & external, const Eigen::Vector3d & gravity, const Eigen::Vector3d & near,
  const WrenchBound & allowed) noexcept
{
  constexpr double unexplained_share = 0.05;
  constexpr double least_share = 0.3;  // of the allowed force: a bias drifts by as much
  constexpr double farthest_m = 1.0;
  const Eigen::Vector3d down = gravity.normalized();
  const Eigen::Vector3d force = external.head<3>();
  const Eigen::Vector3d torque = external.tail<3>();
  const double weight_N = force.dot(down);
  if (
    down.cross(force).norm() > allowed.force_N + unexplained_share * force.norm() ||
    std::abs(torque.dot(down)) > allowed.torque_Nm + unexplained_share * torque.norm()) {
    return {Weighing::Outcome::touched};
  }
  if (!(weight_N > least_share * allowed.force_N)) {
    return {Weighing::Outcome::nothing_held};
  }
  const Eigen::Vector3d com_m = down.cross(torque) / weight_N + down * down.dot(near);
  if ((com_m - near).norm() > farthest_m) {
    return {Weighing::Outcome::touched};
  }
  return {Weighing::Outcome::weighed, {weight_N / gravity.norm(), com_m}, down};
}

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__WORKPIECE_HPP_
