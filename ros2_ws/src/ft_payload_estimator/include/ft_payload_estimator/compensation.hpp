// Removes a tool's weight and a sensor's bias from a wrench. Needs C++14 and Eigen 3.3.
//
// Nothing here allocates, locks, throws or loops on its input, so it may run in a real-time loop.
// Do not compile it with -ffast-math, which removes the checks for NaN.

#ifndef FT_PAYLOAD_ESTIMATOR__COMPENSATION_HPP_
#define FT_PAYLOAD_ESTIMATOR__COMPENSATION_HPP_

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace ft_payload_estimator
{

/// Force in N, then torque in N·m.
using Wrench = Eigen::Matrix<double, 6, 1>;

enum class Status
{
  ok,
  bad_quaternion,  ///< zero, NaN, or of a length that no rounding explains
  bad_wrench,      ///< NaN or infinity, in the reading or in the calibration
};

/// The whole calibration, with its conventions and corrections.
///
/// The members are the `payload.affine.*` parameters of `ft-payload export --to ros-params`, in
/// which matrices are listed row by row. The defaults change nothing.
struct Calibration
{
  /// A quaternion's length may be this far from one. It is normalised in any case.
  static constexpr double length_tolerance = 0.05;

  bool wxyz = false;            ///< the source puts w, x, y, z into the fields x, y, z, w
  bool inverted = false;        ///< the source gives the base's orientation in the sensor frame
  bool wrench_in_base = false;  ///< the source gives the wrench along the base's axes
  Eigen::Matrix<double, 6, 1, Eigen::DontAlign> wrench_scale = Wrench::Ones();
  Eigen::Matrix<double, 3, 3, Eigen::RowMajor> frame_R_sensor = Eigen::Matrix3d::Identity();
  Eigen::Vector3d gravity_base{0.0, 0.0, -9.80665};
  /// The tool's wrench for each m/s² of gravity in the sensor frame.
  Eigen::Matrix<double, 6, 3, Eigen::RowMajor | Eigen::DontAlign> load =
    Eigen::Matrix<double, 6, 3>::Zero();
  Eigen::Matrix<double, 6, 1, Eigen::DontAlign> bias = Wrench::Zero();
  /// With `wrench_in_base`: the wrench's axes in the base. Exported only if they differ.
  Eigen::Matrix<double, 3, 3, Eigen::RowMajor> base_R_wrench = Eigen::Matrix3d::Identity();

  /// The rigid model alone, from `payload.mass`, `.com_sensor`, `.force_bias` and `.torque_bias`.
  static Calibration rigid(
    double mass, const Eigen::Vector3d & com_sensor, const Eigen::Vector3d & force_bias,
    const Eigen::Vector3d & torque_bias) noexcept
  {
    Calibration calibration;
    for (int axis = 0; axis < 3; ++axis) {
      const Eigen::Vector3d force = mass * Eigen::Vector3d::Unit(axis);
      calibration.load.col(axis) << force, com_sensor.cross(force);
    }
    calibration.bias << force_bias, torque_bias;
    return calibration;
  }
};

/// Writes the external wrench, along the sensor's axes. Unless the result is `Status::ok`,
/// `external` is left as it was. It may be the same object as `raw`.
///
/// `base_R_sensor` comes from the same source as the samples' orientation did. Mind that Eigen's
/// constructor takes w first.
inline Status compensate(
  const Calibration & calibration, const Wrench & raw, const Eigen::Quaterniond & base_R_sensor,
  Wrench & external) noexcept
{
  const Eigen::Quaterniond & given = base_R_sensor;
  const double excess = given.norm() - 1.0;
  if (!(excess >= -Calibration::length_tolerance && excess <= Calibration::length_tolerance)) {
    return Status::bad_quaternion;
  }
  Eigen::Quaterniond rotation =
    calibration.wxyz ? Eigen::Quaterniond(given.x(), given.y(), given.z(), given.w()) : given;
  rotation.normalize();
  const Eigen::Matrix3d frame_R_base =
    (calibration.inverted ? rotation : rotation.conjugate()).toRotationMatrix();
  const Eigen::Matrix3d sensor_R_base = calibration.frame_R_sensor.transpose() * frame_R_base;

  Wrench wrench = raw.cwiseProduct(calibration.wrench_scale);
  if (calibration.wrench_in_base) {
    const Eigen::Matrix3d sensor_R_wrench = sensor_R_base * calibration.base_R_wrench;
    wrench.head<3>() = (sensor_R_wrench * wrench.head<3>()).eval();
    wrench.tail<3>() = (sensor_R_wrench * wrench.tail<3>()).eval();
  }
  wrench -= calibration.load * (sensor_R_base * calibration.gravity_base) + calibration.bias;
  if (!wrench.allFinite()) {
    return Status::bad_wrench;
  }
  external = wrench;
  return Status::ok;
}

}  // namespace ft_payload_estimator

#endif  // FT_PAYLOAD_ESTIMATOR__COMPENSATION_HPP_
