// One cycle of the PayloadCompensator, and when a calibration takes over from another. No ROS.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__COMPENSATOR_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__COMPENSATOR_HPP_

#include <Eigen/Geometry>
#include <cmath>
#include <optional>
#include <utility>

#include "ft_payload_control/compensator/chain.hpp"
#include "ft_payload_control/compensator/command.hpp"
#include "ft_payload_control/compensator/contact.hpp"
#include "ft_payload_control/compensator/joint_smoother.hpp"
#include "ft_payload_control/compensator/limits.hpp"
#include "ft_payload_control/compensator/rest.hpp"
#include "ft_payload_control/compensator/sensor_checks.hpp"
#include "ft_payload_control/compensator/tool.hpp"
#include "ft_payload_control/compensator/workpiece.hpp"
#include "ft_payload_control/fault.hpp"

namespace ft_payload_control
{

/// Only its constructor allocates.
class Compensator
{
public:
  struct Settings
  {
    Eigen::Index joints = 0;
    Chain sensor_link;
    std::optional<Chain> output_chain;  ///< if the output frame is not fixed to the sensor's link
    Eigen::Isometry3d link_T_output = Eigen::Isometry3d::Identity();  ///< if it is
    double sensor_timeout_s = 0.0;
    bool detect_zeroing = true;
    WrenchBound contact{4.0, 1.0};
    WrenchBound rest{1.0, 0.1};
    double fade_s = 0.5;
    Limits limits;
    CommandShaper::Settings command;
  };

  /// Both wrenches are in the output frame, and zero unless `valid`.
  struct Output
  {
    Wrench external = Wrench::Zero();
    Wrench command = Wrench::Zero();  ///< zero after any fault
    bool valid = false;               ///< false without a fault while the joints' filter settles
    bool contact = false;
    Fault fault = Fault::none;
  };

  explicit Compensator(Settings settings)
  : settings_(std::move(settings)),
    smoother_(settings_.joints),
    motion_(JointMotion::Zero(3, settings_.joints)),
    measured_(motion_),
    silence_(settings_.sensor_timeout_s),
    contact_(settings_.contact),
    shaper_(settings_.command)
  {
  }

  /// On activation. The calibration, its tare and a workpiece stay.
  void start() noexcept
  {
    smoother_.clear();
    silence_ = SilenceDetector(settings_.sensor_timeout_s);
    forget_readings();
    limits_.reset();
    latched_ = Fault::none;
    unsettled_s_ = 0.0;
    activate(newest());
  }

  /// A new calibration of the same tool waits for rest without contact, and then fades in.
  /// Anything else acts at once.
  void offer(Tool tool) noexcept
  {
    offered_bias_ = tool.affine.bias;
    if (tool.fault == Fault::none && ended_bias_ == offered_bias_) {
      tool.fault = Fault::sensor_zeroed;
    }
    if (has_output_ && tool.fault == Fault::none && !tool.is_another_than(active_)) {
      waiting_ = tool;
    } else {
      activate(tool);
      rest_.clear();
    }
  }

  /// Ends the bias. Offering a calibration with the same one does not bring it back.
  void sensor_zeroed() noexcept
  {
    ended_bias_ = offered_bias_;
    Tool tool = newest();
    if (tool.fault != Fault::bad_calibration) {
      tool.fault = Fault::sensor_zeroed;
    }
    activate(tool);
    rest_.clear();
  }

  /// Takes what the weight does not explain as bias, and returns it. Nothing changes unless the
  /// arm is at rest. The caller vouches that nothing touches the tool.
  std::optional<Wrench> tare() noexcept
  {
    Tool tool = newest();
    auto change = tool.fault == Fault::bad_calibration
                    ? std::nullopt
                    : rest_.at_rest(loaded(tool), settings_.rest);
    if (change) {
      tool.affine.bias += *change;
      tool.fault = Fault::none;
      activate(tool);
      has_output_ = true;
    }
    return change;
  }

  /// Holds `command` at zero until the next start.
  void stop(Fault fault) noexcept { latched_ = latched_ == Fault::none ? fault : latched_; }

  /// `weigh` takes the readings from now on.
  void begin_weighing() noexcept { rest_.clear(); }

  /// Carries all that hangs on the sensor besides the tool, and returns it in the link's frame.
  ///
  /// What a second weighing of the same piece cannot see of its centre stays as it was.
  Weighing weigh() noexcept
  {
    if (!has_output_) {
      return {Weighing::Outcome::no_output};
    }
    const auto external = rest_.at_rest(active_, settings_.rest);
    if (!external) {
      return {rest_.is_full() ? Weighing::Outcome::not_at_rest : Weighing::Outcome::too_early};
    }
    const Eigen::Vector3d gravity = active_.gravity(rest_.link());
    const bool same =
      workpiece_.mass_kg > 0.0 &&
      (external->head<3>() - workpiece_.mass_kg * gravity).norm() < settings_.rest.force_N;
    Weighing weighing = ft_payload_control::weigh(
      *external, gravity, same ? workpiece_.com_m : active_.com_m(), settings_.rest);
    if (weighing.outcome == Weighing::Outcome::weighed) {
      carry(weighing.piece);
      weighing.piece.com_m = active_.link_T_sensor() * weighing.piece.com_m;
      weighing.unseen_axis = active_.affine.frame_R_sensor * weighing.unseen_axis;
    }
    return weighing;
  }

  void release() noexcept { carry({}); }

  [[nodiscard]] bool carries() const noexcept { return workpiece_.mass_kg > 0.0; }

  /// @param raw The sensor's reading.
  /// @param joints Positions, and below them velocities, or NaN if there are none.
  Output update(double period_s, const Wrench & raw, const Eigen::Matrix2Xd & joints) noexcept
  {
    if (!(period_s >= 0.0 && period_s <= JointSmoother::longest_gap_s)) {
      smoother_.clear();
      forget_readings();
      period_s = JointSmoother::longest_gap_s;
    }
    time_s_ += period_s;
    if (const Fault fault = read(period_s, raw, joints); fault != Fault::none) {
      forget_readings();
      return invalid(fault);
    }
    const bool settled = settle(period_s, joints);
    const FrameMotion link = settings_.sensor_link.at(motion_);
    if (rest_.add(period_s, raw, link.pose) && waiting_) {
      pass_over(raw, link);
    }
    if (active_.fault != Fault::none) {
      return invalid(active_.fault);
    }
    const Wrench external = loaded_.external(raw, link) + fading();
    if (!std::isfinite(external.squaredNorm())) {
      return invalid(Fault::sensor_not_finite);
    }
    if (
      settings_.detect_zeroing && !waiting_ &&
      zeroing_.zeroed(period_s, raw.cwiseProduct(active_.affine.wrench_scale), external)) {
      sensor_zeroed();
      return invalid(active_.fault);
    }
    const auto & chain = settings_.output_chain;
    const Eigen::Isometry3d base_T_output =
      chain ? chain->at(motion_).pose : link.pose * settings_.link_T_output;
    watch_limits(period_s, external, joints, base_T_output);
    if (!settled) {
      return invalid(unsettled_s_ > longest_settling_s ? Fault::bad_state : Fault::none);
    }
    has_output_ = true;
    Output output{moved(base_T_output.inverse() * link.pose * active_.link_T_sensor(), external)};
    if (latched_ == Fault::none) {
      output.command = shaper_.apply(output.external, base_T_output.linear());
    }
    output.valid = true;
    output.contact = contact_.update(time_s_, external);
    output.fault = latched_;
    return output;
  }

private:
  static constexpr double longest_settling_s = 1.0;

  [[nodiscard]] Tool newest() const noexcept { return waiting_.value_or(active_); }

  /// Not for another tool, nor for one that was calibrated with the workpiece in its grip.
  [[nodiscard]] bool keeps_workpiece(const Tool & tool) const noexcept
  {
    return !tool.is_another_than(active_) &&
           std::abs(tool.mass_kg() - active_.mass_kg()) < workpiece_.mass_kg / 2.0;
  }

  [[nodiscard]] Tool loaded(Tool tool) const noexcept
  {
    if (keeps_workpiece(tool)) {
      tool.add(workpiece_.mass_kg, workpiece_.com_m);
    }
    return tool;
  }

  void carry(const Workpiece & piece) noexcept
  {
    workpiece_ = piece;
    loaded_ = loaded(active_);
  }

  void activate(const Tool & tool) noexcept
  {
    const Workpiece piece = keeps_workpiece(tool) ? workpiece_ : Workpiece{};
    active_ = tool;
    carry(piece);
    waiting_.reset();
    has_output_ = false;
    fade_end_s_ = time_s_;
  }

  void forget_readings() noexcept
  {
    rest_.clear();
    zeroing_ = {};
  }

  Output invalid(Fault fault) noexcept
  {
    contact_.clear();
    Output output;
    output.fault = fault == Fault::none ? latched_ : fault;
    return output;
  }

  Fault read(double period_s, const Wrench & raw, const Eigen::Matrix2Xd & joints) noexcept
  {
    const bool silent = silence_.silent(period_s, raw);
    if (!joints.row(0).allFinite() || !smoother_.update(time_s_, joints, active_.delay_s)) {
      return Fault::bad_state;
    }
    if (!raw.allFinite()) {
      return Fault::sensor_not_finite;
    }
    return silent ? Fault::sensor_silent : Fault::none;
  }

  /// Finds the joints' motion at the instant at which the wrench acted. While that is unknown,
  /// they count as at rest.
  bool settle(double period_s, const Eigen::Matrix2Xd & joints) noexcept
  {
    const bool settled = smoother_.at(time_s_ - active_.delay_s, motion_);
    unsettled_s_ = settled ? 0.0 : unsettled_s_ + period_s;
    if (!settled) {
      motion_.setZero();
      motion_.row(0) = joints.row(0);
    }
    return settled;
  }

  void watch_limits(
    double period_s, const Wrench & external, const Eigen::Matrix2Xd & joints,
    const Eigen::Isometry3d & base_T_output) noexcept
  {
    const bool moved = joints.row(0) != measured_.row(0);
    measured_.row(0) = joints.row(0);
    const auto pose = [this] {
      return settings_.sensor_link.at(measured_).pose * settings_.link_T_output;
    };
    if (!limits_) {
      limits_.emplace(settings_.limits, pose());
      shaper_.start(base_T_output.linear());
    } else if (limits_->step_ends(period_s, moved)) {
      stop(limits_->check(pose()));
    }
    stop(limits_->check(external));
  }

  /// Contact is judged by the waiting calibration: after a power cycle of the sensor, the active
  /// one sees a contact that never ends.
  void pass_over(const Wrench & raw, const FrameMotion & link) noexcept
  {
    const Tool tool = newest();
    const auto left = rest_.at_rest(loaded(tool), settings_.rest);
    if (!left || settings_.contact.exceeded_by(*left)) {
      return;
    }
    const Wrench before = moved(
      tool.link_T_sensor().inverse() * active_.link_T_sensor(),
      loaded_.external(raw, link) + fading());
    activate(tool);
    has_output_ = true;
    fade_ = before - loaded_.external(raw, link);
    fade_end_s_ = time_s_ + settings_.fade_s;
  }

  [[nodiscard]] Wrench fading() const noexcept
  {
    const double left_s = fade_end_s_ - time_s_;
    return left_s > 0.0 ? Wrench(fade_ * (left_s / settings_.fade_s)) : Wrench(Wrench::Zero());
  }

  Settings settings_;
  JointSmoother smoother_;
  JointMotion motion_;
  JointMotion measured_;  // the newest positions, as they were read
  SilenceDetector silence_;
  ZeroingDetector zeroing_;
  ContactDetector contact_;
  RestWindow rest_;
  CommandShaper shaper_;

  Tool active_;
  Tool loaded_;  // the same, with the workpiece
  std::optional<Tool> waiting_;
  Workpiece workpiece_;
  Wrench offered_bias_ = Wrench::Zero();
  std::optional<Wrench> ended_bias_;
  Wrench fade_ = Wrench::Zero();

  std::optional<LimitWatch> limits_;
  Fault latched_ = Fault::none;
  bool has_output_ = false;
  double time_s_ = 0.0;
  double fade_end_s_ = 0.0;
  double unsettled_s_ = 0.0;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__COMPENSATOR_HPP_
