// How far the joints' readings can be believed. It is the Python package's JointNoise.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_NOISE_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_NOISE_HPP_

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

namespace ft_payload_control
{

/// The variances of the readings, as a mean over the joints and the last tenth of a second.
///
/// A reading's error shows in how far it lies from the parabola through the three before it.
/// Velocities count only while their slip Σ (Δq − q̇ Δt) is small against the travel Σ Δq.
class JointNoise
{
public:
  explicit JointNoise(Eigen::Index joints)
  : positions_(4, joints), velocities_(4, joints), sums_(2, joints)
  {
    restart();
  }

  /// After a gap. The verdict on the velocities stands.
  void restart() noexcept
  {
    position_ = 1e-4 * 1e-4;
    velocity_ = unknown;
    scatter_ = 1e-2 * 1e-2;
    positions_.setZero();
    velocities_.setZero();
    sums_.setZero();
    readings_ = with_velocities_ = 0;
  }

  /// @param reading Positions, and below them velocities if `has_velocities`.
  void update(double stamp, const Eigen::Matrix2Xd & reading, bool has_velocities) noexcept
  {
    for (Eigen::Index row = 0; row < 3; ++row) {
      stamps_[row] = stamps_[row + 1];
      positions_.row(row) = positions_.row(row + 1);
      velocities_.row(row) = velocities_.row(row + 1);
    }
    stamps_[3] = stamp;
    positions_.row(3) = reading.row(0);
    velocities_.row(3) = reading.row(1);
    with_velocities_ = has_velocities ? std::min(with_velocities_ + 1, 5) : 0;
    readings_ = std::min(readings_ + 1, 4);
    if (readings_ < 4) {
      return;
    }
    const Eigen::Vector4d weights = third_difference();
    const double dt = stamps_[3] - stamps_[2];
    const double share = std::min(dt / memory_s, 0.25);
    const double kept = with_velocities_ > 4 ? 1.0 - share : 0.0;
    const auto joints = static_cast<double>(reading.cols());
    const auto roughness = [&](const Eigen::Matrix4Xd & rows) {
      return weights.transpose().lazyProduct(rows).squaredNorm() / (joints * weights.squaredNorm());
    };
    sums_ *= kept;
    sums_.row(0) +=
      positions_.row(3) - positions_.row(2) - dt / 2.0 * (velocities_.row(2) + velocities_.row(3));
    sums_.row(1) += positions_.row(3) - positions_.row(2);
    position_ += share * (roughness(positions_) + least_position - position_);
    velocity_ = unknown;
    if (kept == 0.0) {
      return;
    }
    scatter_ += share * (roughness(velocities_) + least_velocity - scatter_);
    const double slip = sums_.row(0).squaredNorm();
    const double travel = sums_.row(1).squaredNorm();
    const double noise = 9.0 * joints * position_;
    if (travel > judged_travel * judged_travel + 10.0 * noise) {
      confirmed_ = slip < disagreement * disagreement * travel;
    }
    if (confirmed_) {
      velocity_ = scatter_ + std::max(slip - noise, 0.0) / joints * (share / dt) * (share / dt);
    }
  }

  /// In rad² or m².
  [[nodiscard]] double position() const noexcept { return position_; }
  /// In (rad/s)² or (m/s)². Infinite unless the last motion has confirmed the velocities.
  [[nodiscard]] double velocity() const noexcept { return velocity_; }

private:
  static constexpr double unknown = std::numeric_limits<double>::infinity();
  static constexpr double least_position = 2e-6 * 2e-6;
  static constexpr double least_velocity = 3e-4 * 3e-4;
  static constexpr double memory_s = 0.1;
  static constexpr double judged_travel = 2e-3;
  static constexpr double disagreement = 0.3;

  /// The weights of the divided difference that is zero for every parabola.
  [[nodiscard]] Eigen::Vector4d third_difference() const noexcept
  {
    Eigen::Vector4d weights = Eigen::Vector4d::Zero();
    for (Eigen::Index i = 0; i < 3; ++i) {
      Eigen::Array4d gaps = stamps_[i] - stamps_.array();
      gaps[i] = 1.0;
      weights[i] = 1.0 / gaps.prod();
    }
    weights[3] = -weights.sum();
    return weights;
  }

  Eigen::Vector4d stamps_ = Eigen::Vector4d::Zero();
  Eigen::Matrix4Xd positions_;
  Eigen::Matrix4Xd velocities_;
  Eigen::Matrix2Xd sums_;  // the slip and the travel
  double position_ = 0.0;
  double velocity_ = 0.0;
  double scatter_ = 0.0;
  int readings_ = 0;
  int with_velocities_ = 0;
  bool confirmed_ = false;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__JOINT_NOISE_HPP_
