#ifndef FT_PAYLOAD_CONTROL__IMPEDANCE__CONTROL_LAW_HPP_
#define FT_PAYLOAD_CONTROL__IMPEDANCE__CONTROL_LAW_HPP_

#include <optional>

#include "ft_payload_control/fault.hpp"
#include "ft_payload_control/impedance/arm_model.hpp"
#include "ft_payload_control/impedance/settings.hpp"

namespace ft_payload_control::impedance
{

/// Where the springs' anchors should go. Without a target an anchor brakes, and stays.
struct Targets
{
  std::optional<Joints> joints;
  std::optional<Eigen::Isometry3d> pose;
};

/// Impedance control without inertia shaping, which needs no force sensor:
///
///   τ = M a_r + C v + g + K_q (q_r − q) + D_q (v_r − v) + Jᵀ F + N (k_n (q_n − q) − d_n v)
///   F = K_x (x_r ⊖ x) + D_x (ẋ_r − J v),   N = I − Jᵀ (J Jᵀ)⁻¹ J
///
/// The references r follow the targets at a limited speed, and ⊖ is `difference`. K_x and D_x are
/// diagonal along the root's axes, or the reference's. N keeps the posture from pushing the tool.
/// After a fault only g and a stiff joint spring remain. Nothing here allocates once it is built.
class ControlLaw
{
public:
  /// Anchors every spring at `q`. Throws std::invalid_argument for bad settings, and if the arm
  /// cannot be held there. `arm` must outlive this.
  ControlLaw(ArmModel & arm, const Settings & settings, const Joints & q);

  /// The torque for one cycle of `dt` seconds. It is always finite and within the limits.
  const Joints & update(const Joints & q, const Joints & v, const Targets & targets, double dt);

  /// Fades to gains that have passed `check`. A spring that was off is anchored where the arm is.
  void retune(const Gains & gains);

  /// From now on, hold the arm where it last was. The first cause is kept.
  void hold(Fault cause);
  Fault fault() const { return fault_; }

  /// Whether the joint states have been unusable for so long that no torque can hold the arm.
  bool blind() const { return blind_s_ > settings_.state_timeout_s; }

  /// The gravity torque alone, at the last usable positions.
  Joints holding_torque();

private:
  bool usable(const Joints & q, const Joints & v, double dt);
  void check_motion(const FrameState & frame);
  void move_references(const Targets & targets, const FrameState & frame, double dt);
  Joints springs(const FrameState & frame) const;
  Joints keep_off_limits(Joints torque);
  Joints reference_acceleration(const FrameState & frame, double dt);
  Vector6 along_axes(const Vector6 & gains, const Vector6 & vector) const;
  Joints towards(const Joints & to, const Joints & from) const;

  ArmModel & arm_;
  Settings settings_;
  Gains gains_, earlier_gains_;
  double faded_ = 1.0;
  Fault fault_ = Fault::none;
  Joints q_, v_, zero_, torque_;
  Joints q_reference_, v_reference_, fed_velocity_;
  Joints posture_, posture_reference_, posture_velocity_;
  Joints margin_, lowest_, highest_;
  Eigen::Isometry3d pose_reference_;
  Vector6 twist_reference_ = Vector6::Zero();
  Eigen::Vector3d start_m_;
  double blind_s_ = 0.0;
};

}  // namespace ft_payload_control::impedance

#endif  // FT_PAYLOAD_CONTROL__IMPEDANCE__CONTROL_LAW_HPP_
