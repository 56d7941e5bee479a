#include "ft_payload_control/impedance/control_law.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "ft_payload_control/impedance/reference.hpp"

namespace ft_payload_control::impedance
{
namespace
{

// A late cycle must not become a large step, and the first one may have no length.
constexpr double kShortestStepS = 1e-6, kLongestStepS = 0.02;
constexpr double kGainFadeS = 0.5;
// At this speed, in rad/s or m/s, any encoder changes within the states' timeout.
constexpr double kSurelyMoving = 0.02;
// λ near a singularity. The posture needs an exact projection, feed-forward a bounded one.
constexpr double kProjectionDamping = 1e-3, kFeedForwardDamping = 0.02;

/// Jᵀ (J Jᵀ + λ² I)⁻¹ x: the smallest joint motion that gives x.
Joints damped_inverse(const Jacobian & jacobian, const Vector6 & x, double lambda)
{
  Eigen::Matrix<double, 6, 6> square = jacobian.lazyProduct(jacobian.transpose());
  square.diagonal().array() += lambda * lambda;
  const Vector6 solved = square.llt().solve(x);
  return jacobian.transpose().lazyProduct(solved);
}

Joints clamp(const Joints & values, const Joints & bound)
{
  return values.cwiseMin(bound).cwiseMax(-bound);
}

/// 1 where there is a spring, and else 0.
template <class Vector>
Vector sprung(const Vector & stiffness)
{
  return stiffness.cwiseSign();
}

}  // namespace

ControlLaw::ControlLaw(ArmModel & arm, const Settings & settings, const Joints & q)
: arm_(arm), settings_(settings), gains_(settings.gains), q_(q), zero_(Joints::Zero(q.size()))
{
  check(settings, arm.joints());
  if (!q.allFinite()) {
    throw std::invalid_argument("a joint's position is not finite");
  }
  v_ = v_reference_ = posture_velocity_ = fed_velocity_ = margin_ = zero_;
  q_reference_ = posture_reference_ = lowest_ = highest_ = q;
  posture_ = settings.posture.value_or(q);
  pose_reference_ = arm.frame(q).pose;
  start_m_ = pose_reference_.translation();
  torque_ = arm.torque(q, zero_, zero_);
  for (Eigen::Index i = 0; i < q.size(); ++i) {
    const JointInfo & joint = arm.joints()[static_cast<size_t>(i)];
    if (!(std::abs(torque_[i]) <= settings.max_torque[i])) {
      throw std::invalid_argument(
        "'" + joint.name + "' needs " + std::to_string(torque_[i]) +
        " to hold the arm, which is beyond its torque limit");
    }
    margin_[i] = std::min(settings.joint_margin, (joint.upper - joint.lower) / 4);
    lowest_[i] = std::min(q[i], joint.lower + margin_[i]);
    highest_[i] = std::max(q[i], joint.upper - margin_[i]);
  }
}

const Joints & ControlLaw::update(
  const Joints & q, const Joints & v, const Targets & targets, double dt)
{
  dt = std::clamp(dt, kShortestStepS, kLongestStepS);
  if (!usable(q, v, dt)) {
    return torque_;
  }
  const FrameState frame = arm_.frame(q_);
  check_motion(frame);
  Joints wanted;
  if (fault_ == Fault::none) {
    if (faded_ < 1.0) {
      faded_ = std::min(faded_ + dt / kGainFadeS, 1.0);
      gains_ = blend(earlier_gains_, settings_.gains, faded_);
    }
    move_references(targets, frame, dt);
    const Joints a = settings_.feed_inertia ? reference_acceleration(frame, dt) : zero_;
    wanted = arm_.torque(q_, settings_.feed_coriolis ? v_ : zero_, a);
    wanted += keep_off_limits(springs(frame));
  } else {
    wanted = arm_.torque(q_, zero_, zero_) - settings_.hold_damping.cwiseProduct(v_);
    wanted += settings_.hold_stiffness.cwiseProduct(towards(q_reference_, q_));
  }
  if (wanted.allFinite()) {
    torque_ += clamp(clamp(wanted, settings_.max_torque) - torque_, settings_.max_torque_rate * dt);
  } else {
    hold(Fault::bad_state);
  }
  return torque_;
}

void ControlLaw::retune(const Gains & gains)
{
  earlier_gains_ = gains_;
  settings_.gains = gains;
  faded_ = 0.0;
}

void ControlLaw::hold(Fault cause)
{
  if (fault_ == Fault::none && cause != Fault::none) {
    fault_ = cause;
    q_reference_ = q_;
  }
}

Joints ControlLaw::holding_torque()
{
  return clamp(arm_.torque(q_, zero_, zero_), settings_.max_torque);
}

/// Positions that stay the same although the joints are said to move come from a dead driver.
bool ControlLaw::usable(const Joints & q, const Joints & v, double dt)
{
  const bool finite = q.allFinite() && v.allFinite();
  const bool frozen = q == q_ && v == v_ && v.cwiseAbs().maxCoeff() > kSurelyMoving;
  blind_s_ = finite && !frozen ? 0.0 : blind_s_ + dt;
  if (!finite || blind()) {
    hold(Fault::bad_state);
    return false;
  }
  q_ = q;
  v_ = v;
  return true;
}

void ControlLaw::check_motion(const FrameState & frame)
{
  const auto beyond = [](double value, double limit) { return limit > 0 && value > limit; };
  const Vector6 twist = frame.jacobian.lazyProduct(v_);
  if (
    beyond(v_.cwiseAbs().maxCoeff(), settings_.max_joint_speed) ||
    beyond(twist.head<3>().norm(), settings_.max_speed_m_s)) {
    hold(Fault::speed_limit);
  }
  if (beyond((frame.pose.translation() - start_m_).norm(), settings_.max_distance_m)) {
    hold(Fault::distance_limit);
  }
}

void ControlLaw::move_references(const Targets & targets, const FrameState & frame, double dt)
{
  const Settings & s = settings_;
  const Joints anchored = sprung(gains_.joint_stiffness);
  q_reference_ = anchored.select(q_reference_, q_);
  Joints error = zero_;
  if (targets.joints) {
    error = towards(targets.joints->cwiseMax(lowest_).cwiseMin(highest_), q_reference_);
  }
  error = error.cwiseProduct(anchored);
  v_reference_ = approach(error, v_reference_, s.target_speed_rad_s, dt);
  q_reference_ += v_reference_ * dt;

  if (gains_.null_stiffness == 0) {
    posture_reference_ = q_;
  }
  error = towards(posture_, posture_reference_);
  posture_velocity_ = approach(error, posture_velocity_, s.target_speed_rad_s, dt);
  posture_reference_ += posture_velocity_ * dt;

  // Along a free axis the reference goes with the tool. Otherwise a large rotation about that axis
  // would mix the errors about the other two.
  const Vector6 held = sprung(gains_.cartesian_stiffness);
  displace(
    pose_reference_, along_axes(Vector6::Ones() - held, difference(frame.pose, pose_reference_)));
  const Vector6 away =
    targets.pose ? along_axes(held, difference(*targets.pose, pose_reference_)) : Vector6::Zero();
  using Eigen::Vector3d;
  twist_reference_.head<3>() =
    approach<Vector3d>(away.head<3>(), twist_reference_.head<3>(), s.target_speed_m_s, dt);
  twist_reference_.tail<3>() =
    approach<Vector3d>(away.tail<3>(), twist_reference_.tail<3>(), s.target_speed_rad_s, dt);
  displace(pose_reference_, twist_reference_ * dt);
}

Joints ControlLaw::springs(const FrameState & frame) const
{
  const Settings & s = settings_;
  const Jacobian & jacobian = frame.jacobian;
  Joints torque = gains_.joint_stiffness.cwiseProduct(towards(q_reference_, q_)) +
                  gains_.joint_damping.cwiseProduct(v_reference_ - v_);

  Vector6 wrench = along_axes(gains_.cartesian_stiffness, difference(pose_reference_, frame.pose));
  wrench.head<3>() *= std::min(1.0, s.max_force_N / wrench.head<3>().norm());
  wrench.tail<3>() *= std::min(1.0, s.max_moment_Nm / wrench.tail<3>().norm());
  wrench += along_axes(gains_.cartesian_damping, twist_reference_ - jacobian.lazyProduct(v_));
  torque += jacobian.transpose().lazyProduct(wrench);

  if (gains_.null_damping > 0) {
    const Joints pull =
      gains_.null_stiffness * towards(posture_reference_, q_) - gains_.null_damping * v_;
    torque += pull - damped_inverse(jacobian, jacobian.lazyProduct(pull), kProjectionDamping);
  }
  return torque;
}

/// Within the margin, the hold's spring pushes back, and whatever pulls outward fades. A joint that
/// starts there meets this wall where it stands, and the wall follows it as it leaves.
Joints ControlLaw::keep_off_limits(Joints torque)
{
  for (Eigen::Index i = 0; i < q_.size(); ++i) {
    const JointInfo & joint = arm_.joints()[static_cast<size_t>(i)];
    lowest_[i] = std::max(lowest_[i], std::min(q_[i], joint.lower + margin_[i]));
    highest_[i] = std::min(highest_[i], std::max(q_[i], joint.upper - margin_[i]));
    const double depth = q_[i] - std::clamp(q_[i], lowest_[i], highest_[i]);
    if (depth != 0.0) {
      const double share = std::min(4 * std::abs(depth) / margin_[i], 1.0);
      torque[i] *= torque[i] * depth > 0 ? 1 - share : 1.0;
      torque[i] -= settings_.hold_stiffness[i] * depth + share * settings_.hold_damping[i] * v_[i];
    }
  }
  return torque;
}

/// a_r = d/dt (v_r + J⁺ ẋ_r), by a difference, which includes the change of J.
Joints ControlLaw::reference_acceleration(const FrameState & frame, double dt)
{
  const Joints before = fed_velocity_;
  fed_velocity_ =
    v_reference_ + damped_inverse(frame.jacobian, twist_reference_, kFeedForwardDamping);
  return (fed_velocity_ - before) / dt;
}

/// A diag(gains) Aᵀ x for each half of a vector x along the root's axes; A holds the gains' axes.
Vector6 ControlLaw::along_axes(const Vector6 & gains, const Vector6 & vector) const
{
  if (!settings_.tool_axes) {
    return gains.cwiseProduct(vector);
  }
  const Eigen::Matrix3d axes = pose_reference_.linear();
  Vector6 result;
  for (const int half : {0, 3}) {
    const Eigen::Vector3d local = axes.transpose() * vector.segment<3>(half);
    result.segment<3>(half) = axes * gains.segment<3>(half).cwiseProduct(local);
  }
  return result;
}

/// to − from, the short way round for a continuous joint.
Joints ControlLaw::towards(const Joints & to, const Joints & from) const
{
  Joints result = to - from;
  for (Eigen::Index i = 0; i < result.size(); ++i) {
    if (arm_.joints()[static_cast<size_t>(i)].continuous) {
      result[i] = std::remainder(result[i], 2 * M_PI);
    }
  }
  return result;
}

}  // namespace ft_payload_control::impedance
