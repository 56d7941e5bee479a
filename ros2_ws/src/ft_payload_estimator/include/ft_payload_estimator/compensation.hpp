// Removes a tool's weight, its inertial load and a sensor's bias from a wrench.
// Needs C++14 and Eigen 3.3.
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
  bad_quaternion,    ///< zero, NaN, or of a length that no rounding explains
  bad_wrench,        ///< NaN or infinity, in the reading or in the calibration
  bad_motion,        ///< NaN or infinity in the motion
  no_inertial_load,  ///< a motion was given, but the calibration's `inertial_load` was never set
};

/// How the sensor's origin moves in the base, along the base's axes.
struct Motion
{
  /// The second derivative of its position, in m/s², without gravity.
  Eigen::Vector3d acceleration = Eigen::Vector3d::Zero();
  Eigen::Vector3d angular_velocity = Eigen::Vector3d::Zero();      ///< rad/s
  Eigen::Vector3d angular_acceleration = Eigen::Vector3d::Zero();  ///< rad/s²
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
  /// The tool's wrench for each of a, α and (ωx², ωy², ωz², ωxωy, ωxωz, ωyωz) in the sensor frame.
  /// Exported only for a calibration made in motion. For another, call `set_body`.
  Eigen::Matrix<double, 6, 12, Eigen::RowMajor | Eigen::DontAlign> inertial_load =
    Eigen::Matrix<double, 6, 12>::Zero();

  /// Sets `inertial_load` from `load`, the centre of mass r and the inertia I about it:
  /// −load · (a + α × r + ω × (ω × r)), and the torque −I α − ω × (I ω).
  ///
  /// Not for a sensor that subtracts a set payload, whose `load` is only a difference.
  void set_body(
    const Eigen::Vector3d & com_sensor,
    const Eigen::Matrix3d & inertia_com = Eigen::Matrix3d::Zero()) noexcept
  {
    // The part of the wrench that is bilinear in two angular velocities.
    const auto spin = [&](const Eigen::Vector3d & u, const Eigen::Vector3d & v) {
      Wrench wrench = -load * u.cross(v.cross(com_sensor));
      wrench.tail<3>() -= u.cross(inertia_com * v);
      return wrench;
    };
    inertial_load.leftCols<3>() = -load;
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d axis = Eigen::Vector3d::Unit(i);
      inertial_load.col(3 + i) = -load * axis.cross(com_sensor);
      inertial_load.col(3 + i).tail<3>() -= inertia_com * axis;
      inertial_load.col(6 + i) = spin(axis, axis);
      for (int j = 0; j < i; ++j) {
        const Eigen::Vector3d other = Eigen::Vector3d::Unit(j);
        inertial_load.col(8 + i + j) = spin(axis, other) + spin(other, axis);
      }
    }
  }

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
    calibration.set_body(com_sensor);
    return calibration;
  }
};

namespace detail
{

inline Status compensate(
  const Calibration & calibration, const Wrench & raw, const Eigen::Quaterniond & base_R_sensor,
  const Motion * motion, Wrench & external) noexcept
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
  if (motion != nullptr) {
    const Eigen::Vector3d w = sensor_R_base * motion->angular_velocity;
    Eigen::Matrix<double, 12, 1> terms;
    terms << sensor_R_base * motion->acceleration, sensor_R_base * motion->angular_acceleration,
      w.cwiseAbs2(), w.x() * w.y(), w.x() * w.z(), w.y() * w.z();
    if (!terms.allFinite()) {
      return Status::bad_motion;
    }
    if (calibration.inertial_load.isZero(0.0) && !calibration.load.isZero(0.0)) {
      return Status::no_inertial_load;
    }
    wrench -= calibration.inertial_load.lazyProduct(terms);
  }
  if (!wrench.allFinite()) {
    return Status::bad_wrench;
  }
  external = wrench;
  return Status::ok;
}

}  // namespace detail

/// Writes the external wrench, along the sensor's axes. Unless the result is `Status::ok`,
/// `external` is left as it was. It may be the same object as `raw`.
///
/// `base_R_sensor` comes from the same source as the samples' orientation did. Mind that Eigen's
/// constructor takes w first.
inline Status compensate(
  const Calibration & calibration, const Wrench & raw, const Eigen::Quaterniond & base_R_sensor,
  Wrench & external) noexcept
{
  return detail::compensate(calibration, raw, base_R_sensor, nullptr, external);
}

/// The same for an arm in motion: it removes the tool's inertial load too.
///
/// Give the orientation and the motion of the instant at which the wrench acted, which is
/// `payload.wrench_delay_s` before its stamp.
inline Status compensate(
  const Calibration & calibration, const Wrench & raw, const Eigen::Quaterniond & base_R_sensor,
  const Motion & motion, Wrench & external) noexcept
{
  return detail::compensate(calibration, raw, base_R_sensor, &motion, external);
}

}  // namespace ft_payload_estimator

#endif  // FT_PAYLOAD_ESTIMATOR__COMPENSATION_HPP_
