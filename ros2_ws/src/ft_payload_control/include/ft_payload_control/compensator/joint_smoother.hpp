// Joint velocities and accelerations. It is the Python package's JointSmoother.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_SMOOTHER_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_SMOOTHER_HPP_

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "ft_payload_control/compensator/chain.hpp"
#include "ft_payload_control/compensator/joint_noise.hpp"

namespace ft_payload_control
{

/// A fixed-lag Kalman smoother (Anderson and Moore, Optimal Filtering, section 7.3).
///
/// Each joint's state x = (q, q̇, q̈) is driven by white jerk, and all share one covariance. With
/// C_j = cov(x_j, x_now), a reading's innovation ν, of covariance S, corrects earlier states too:
///
///     K_j = C_j Hᵀ S⁻¹        x_j += K_j ν        C_j −= K_j H P
class JointSmoother
{
public:
  static constexpr double longest_gap_s = 0.25;

  explicit JointSmoother(Eigen::Index joints)
  : noise_(joints),
    states_(kept, State{0.0, JointMotion::Zero(3, joints), Eigen::Matrix3d::Zero()}),
    last_(Eigen::Matrix2Xd::Zero(2, joints)),
    unwrapped_(last_),
    innovation_(last_)
  {
  }

  void clear() noexcept
  {
    count_ = 0;
    settled_ = false;
  }

  /// Returns false for a dead driver's reading: positions that stand while the velocities do not.
  ///
  /// @param reading Finite positions, and below them velocities, or NaN if there are none.
  /// @param lag_s How far back `at` will be asked. Older states are not corrected.
  bool update(double stamp, const Eigen::Matrix2Xd & reading, double lag_s) noexcept
  {
    const bool has_velocities = reading.row(1).allFinite();
    const bool repeated = count_ > 0 && reading.row(0) == last_.row(0) &&
                          (!has_velocities || reading.row(1) == last_.row(1));
    const double dt = count_ > 0 ? stamp - back(0).stamp : 2.0 * longest_gap_s;
    if (repeated && has_velocities && reading.row(1).cwiseAbs().maxCoeff() > moving) {
      return dt < dead_s;
    }
    if (dt > longest_gap_s) {
      restart(stamp, reading);
    } else if (dt < 1e-5) {
      return true;
    } else if (!repeated || dt >= hold_s || std::isfinite(noise_.velocity())) {
      filter(stamp, reading, has_velocities, lag_s);
    }
    last_ = reading;
    settled_ = count_ > settling_states && stamp - started_s_ > settling_s;
    return true;
  }

  /// Writes the motion at `t`. Returns false while it is not known: after the start, a gap or a
  /// jump. Beyond the newest reading, the acceleration is held.
  bool at(double t, JointMotion & motion) const noexcept
  {
    if (!settled_) {
      return false;
    }
    const std::size_t known = std::min(count_ - (settling_states - 1), kept);
    std::size_t age = 0;
    while (age < known && back(age).stamp > t) {
      ++age;
    }
    if (age == known) {
      return false;
    }
    const State & before = back(age);
    motion = transition(t - before.stamp).lazyProduct(before.x);
    if (age > 0) {
      const State & after = back(age - 1);
      const double share = (t - before.stamp) / (after.stamp - before.stamp);
      motion = (1.0 - share) * motion + share * transition(t - after.stamp).lazyProduct(after.x);
    }
    return true;
  }

private:
  static constexpr double max_acceleration = 300.0;  // beyond it, the positions have jumped
  static constexpr double jump = 0.05;  // so they have if they are further off than that explains
  static constexpr double hold_s = 0.025;  // a longer repeat is rest, and not a driver's copy
  static constexpr double dead_s = 0.1;
  static constexpr double moving = 0.02;
  static constexpr double settling_s = 0.05;
  static constexpr std::size_t settling_states = 5;
  static constexpr std::size_t smoothed = 48;
  static constexpr std::size_t kept = 512;
  static constexpr double least_jerk = 0.2;
  static constexpr double jerk_per_s = 0.4;
  static constexpr double activity_s = 0.5;

  struct State
  {
    double stamp;
    JointMotion x;
    Eigen::Matrix3d cross;
  };

  State & back(std::size_t age) noexcept { return states_[(count_ - 1 - age) % kept]; }
  [[nodiscard]] const State & back(std::size_t age) const noexcept
  {
    return states_[(count_ - 1 - age) % kept];
  }

  static Eigen::Matrix3d transition(double dt) noexcept
  {
    return (Eigen::Matrix3d() << 1.0, dt, dt * dt / 2.0, 0.0, 1.0, dt, 0.0, 0.0, 1.0).finished();
  }

  /// The covariance that a unit density of jerk adds in `dt`.
  static Eigen::Matrix3d white_jerk(double dt) noexcept
  {
    const double c = dt * dt / 2.0;
    const double b = c * dt / 3.0;
    const double a = c * c / 2.0;
    return (Eigen::Matrix3d() << 0.4 * a * dt, a, b, a, 2.0 * b, c, b, c, dt).finished();
  }

  void restart(double stamp, const Eigen::Matrix2Xd & reading) noexcept
  {
    count_ = 1;
    started_s_ = back(0).stamp = stamp;
    back(0).x.setZero();
    back(0).x.row(0) = reading.row(0);
    back(0).cross = Eigen::Vector3d(1e-6, 1.0, 25.0).asDiagonal();
    activity_ = 0.0;
    noise_.restart();
  }

  void filter(
    double stamp, const Eigen::Matrix2Xd & reading, bool has_velocities, double lag_s) noexcept
  {
    const State & previous = back(0);
    ++count_;
    State & now = back(0);
    const double dt = stamp - previous.stamp;
    const Eigen::Matrix3d step = transition(dt);
    const Eigen::Matrix3d prior = step * previous.cross * step.transpose() +
                                  (least_jerk + jerk_per_s * activity_) * white_jerk(dt);
    now.stamp = stamp;
    now.x = step.lazyProduct(previous.x);

    constexpr double turn = 2.0 * EIGEN_PI;
    unwrapped_ = reading;
    unwrapped_.row(0).array() -= turn * ((reading.row(0) - now.x.row(0)) / turn).array().round();
    if (!has_velocities) {
      unwrapped_.row(1).setZero();
    }
    innovation_ = unwrapped_ - now.x.topRows<2>();
    if (innovation_.row(0).cwiseAbs().maxCoeff() > jump + max_acceleration * dt * dt / 2.0) {
      restart(stamp, unwrapped_);
      return;
    }
    noise_.update(stamp, unwrapped_, has_velocities);

    Eigen::Matrix2d inverse = Eigen::Matrix2d::Zero();
    if (std::isfinite(noise_.velocity())) {
      inverse = prior.topLeftCorner<2, 2>();
      inverse.diagonal() += Eigen::Vector2d(noise_.position(), noise_.velocity());
      inverse = inverse.inverse().eval();
    } else {
      inverse(0, 0) = 1.0 / (prior(0, 0) + noise_.position());
    }
    for (std::size_t age = 0; age < std::min(count_, smoothed); ++age) {
      State & state = back(age);
      state.cross = age == 0 ? prior : Eigen::Matrix3d(state.cross * step.transpose());
      const Eigen::Matrix<double, 3, 2> gain = state.cross.leftCols<2>() * inverse;
      state.x += gain.lazyProduct(innovation_);
      state.cross -= gain * prior.topRows<2>();
      if (state.stamp <= stamp - lag_s) {
        break;
      }
    }
    now.cross = (0.5 * (now.cross + now.cross.transpose())).eval();

    const double peak = now.x.row(2).cwiseAbs().maxCoeff();
    activity_ += (peak * peak - activity_) * std::min(dt / activity_s, 1.0);
    if (!(peak <= max_acceleration)) {
      restart(stamp, unwrapped_);
    }
  }

  JointNoise noise_;
  std::vector<State> states_;  // a ring
  std::size_t count_ = 0;      // since the last restart
  Eigen::Matrix2Xd last_;
  Eigen::Matrix2Xd unwrapped_;
  Eigen::Matrix2Xd innovation_;
  double started_s_ = 0.0;
  double activity_ = 0.0;
  bool settled_ = false;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_SMOOTHER_HPP_
