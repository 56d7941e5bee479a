// A calibration, placed on the link that carries the sensor.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__TOOL_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__TOOL_HPP_

#include <Eigen/Geometry>
#include <cstddef>
#include <limits>

#include "ft_payload_control/compensator/chain.hpp"
#include "ft_payload_control/compensator/wrench.hpp"
#include "ft_payload_control/fault.hpp"
#include "ft_payload_estimator/compensation.hpp"

namespace ft_payload_control
{

/// The `calibration.*` parameters. Copying it allocates nothing.
struct Tool
{
  ft_payload_estimator::Calibration affine;                 ///< its "frame" is the link
  Eigen::Vector3d sensor_origin = Eigen::Vector3d::Zero();  ///< in the link, m
  double delay_s = 0.0;                  ///< a wrench that is read at t acted at t − delay
  std::size_t name_hash = 0;             ///< zero if the tool has no name
  Fault fault = Fault::bad_calibration;  ///< why it must not be used

  [[nodiscard]] Eigen::Isometry3d link_T_sensor() const noexcept
  {
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    pose.linear() = affine.frame_R_sensor;
    pose.translation() = sensor_origin;
    return pose;
  }

  /// The reading less bias, weight and inertial load, in the sensor's frame. NaN if it has none.
  ///
  /// @param link The link at the instant at which the wrench acted.
  [[nodiscard]] Wrench external(const Wrench & raw, FrameMotion link) const noexcept
  {
    const Eigen::Quaterniond rotation(link.pose.linear());
    Wrench result = Wrench::Constant(std::numeric_limits<double>::quiet_NaN());
    if (affine.inertial_load.isZero(0.0)) {
      ft_payload_estimator::compensate(affine, raw, rotation, result);
    } else {
      link.shift(sensor_origin);
      ft_payload_estimator::compensate(affine, raw, rotation, link.motion, result);
    }
    return result;
  }

  /// As the sensor reads it.
  [[nodiscard]] double mass_kg() const noexcept { return affine.load.topRows<3>().trace() / 3.0; }

  /// The centre of mass in the sensor's frame, or its origin if the tool shows next to no weight.
  [[nodiscard]] Eigen::Vector3d com_m() const noexcept
  {
    const auto & load = affine.load;
    const Eigen::Vector3d moment(
      load(5, 1) - load(4, 2), load(3, 2) - load(5, 0), load(4, 0) - load(3, 1));
    return moment * (mass_kg() > 0.05 ? 0.5 / mass_kg() : 0.0);
  }

  [[nodiscard]] bool is_another_than(const Tool & other) const noexcept
  {
    return name_hash != 0 && other.name_hash != 0 && name_hash != other.name_hash;
  }

  /// Adds a point mass, whose centre is given in the sensor's frame.
  void add(double mass_kg, const Eigen::Vector3d & com_m) noexcept
  {
    const Eigen::Vector3d none = Eigen::Vector3d::Zero();
    const auto point = ft_payload_estimator::Calibration::rigid(mass_kg, com_m, none, none);
    affine.load += point.load;
    affine.inertial_load += point.inertial_load;
  }

  /// Gravity along the sensor's axes, in m/s².
  [[nodiscard]] Eigen::Vector3d gravity(const FrameMotion & link) const noexcept
  {
    return (link.pose.linear() * affine.frame_R_sensor).transpose() * affine.gravity_base;
  }
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__TOOL_HPP_
