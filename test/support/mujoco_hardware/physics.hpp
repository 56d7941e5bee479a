#pragma once

#include <mujoco/mujoco.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace mujoco_hardware
{

using Six = std::array<double, 6>;
enum class Mode
{
  kBraked,
  kPosition,
  kVelocity,
  kEffort
};

/// The arm, its surroundings and its sensor. support/mujoco_model.py explains each `setting`.
class Physics
{
public:
  explicit Physics(const std::string & file)
  : model_(mj_loadModel(file.c_str(), nullptr), mj_deleteModel),
    data_(mj_makeData(model_.get()), mj_deleteData),
    tool_(mj_name2id(model_.get(), mjOBJ_BODY, "tool")),
    random_(static_cast<unsigned>(*setting("seed")))
  {
    place();
  }

  double * setting(const std::string & name) const
  {
    const int id = mj_name2id(model_.get(), mjOBJ_NUMERIC, name.c_str());
    if (id < 0) {
      throw std::invalid_argument("the model has no setting " + name);
    }
    return model_->numeric_data + model_->numeric_adr[id];
  }

  double period_s() const { return model_->opt.timestep; }
  const double * positions() const { return data_->qpos; }
  const double * velocities() const { return data_->qvel; }
  const double * efforts() const { return data_->qfrc_applied; }
  const Six & reading() const { return reading_; }

  /// Puts the arm at rest at the setting `joints`.
  void place()
  {
    mju_copy(data_->qpos, setting("joints"), 6);
    mju_zero(data_->qvel, 6);
    mju_zero(data_->qacc, 6);
    brake();
    observe();
  }

  void brake() { mju_copy(set_point_.data(), data_->qpos, 6); }

  void step(Mode mode, const Six & command)
  {
    mode == Mode::kEffort ? apply_effort(command) : apply_servo(mode, command);
    mj_step2(model_.get(), data_.get());
    observe();
  }

  /// Appends the columns of support.mujoco_model.ROW that follow the time and the mode.
  void append_truth(std::vector<double> & row) const
  {
    const auto append = [&row](const double * from, int n) {
      row.insert(row.end(), from, from + n);
    };
    append(data_->qpos, 6);
    append(data_->qvel, 6);
    append(data_->qfrc_applied, 6);
    append(data_->xpos + 3 * tool_, 3);
    append(data_->xquat + 4 * tool_ + 1, 3);
    append(data_->xquat + 4 * tool_, 1);
    append(tip_.data(), 3);
    append(&contact_N_, 1);
    append(setting("push"), 3);
    append(reading_.data(), 6);
  }

private:
  using Three = std::array<double, 3>;
  static constexpr double kServoRadS = 200.0;

  void apply_effort(const Six & command)
  {
    const double * limits = setting("effort_limits");
    for (int i = 0; i < 6; ++i) {
      data_->qfrc_applied[i] = std::clamp(command[i], -limits[i], limits[i]);
    }
    if (*setting("own_gravity") == 0.0) {
      return;
    }
    for (int body = 1; body < model_->nbody; ++body) {
      Three lift{}, none{};
      mju_scl3(lift.data(), model_->opt.gravity, body == tool_ ? 0.0 : -model_->body_mass[body]);
      mj_applyFT(
        model_.get(), data_.get(), lift.data(), none.data(), data_->xipos + 3 * body, body,
        data_->qfrc_applied);
    }
  }

  /// An industrial arm: it follows its set point 10 ms late, and no load deflects it.
  void apply_servo(Mode mode, const Six & command)
  {
    Six acceleration{}, external{};
    for (int i = 0; i < 6; ++i) {
      if (mode == Mode::kPosition) {
        set_point_[i] = command[i];
      } else if (mode == Mode::kVelocity) {
        set_point_[i] += command[i] * period_s();
      }
      acceleration[i] =
        kServoRadS * (kServoRadS * (set_point_[i] - data_->qpos[i]) - 2 * data_->qvel[i]);
    }
    const double * load = data_->xfrc_applied + 6 * tool_;
    mj_applyFT(
      model_.get(), data_.get(), load, load + 3, data_->xipos + 3 * tool_, tool_, external.data());
    mj_mulM(model_.get(), data_.get(), data_->qfrc_applied, acceleration.data());
    for (int i = 0; i < 6; ++i) {
      data_->qfrc_applied[i] += data_->qfrc_bias[i] - data_->qfrc_passive[i] - external[i];
    }
  }

  /// Brings the loads and the sensor up to the present joints, with the last step's acceleration.
  void observe()
  {
    mj_step1(model_.get(), data_.get());
    const double *push = setting("push"), *surface = setting("surface");
    mju_zero(data_->xfrc_applied + 6 * tool_, 6);
    mju_copy3(data_->xfrc_applied + 6 * tool_ + 3, push + 3);
    press(push, on_tool(push + 6));
    tip_ = on_tool(setting("tip"));
    contact_N_ = surface[1] * std::max(surface[0] - tip_[2], 0.0);
    press(Three{0.0, 0.0, contact_N_}.data(), tip_);
    mj_rnePostConstraint(model_.get(), data_.get());
    mj_sensorAcc(model_.get(), data_.get());
    read_sensor();
  }

  Three on_tool(const double * point) const
  {
    Three world{};
    mju_mulMatVec3(world.data(), data_->xmat + 9 * tool_, point);
    mju_addTo3(world.data(), data_->xpos + 3 * tool_);
    return world;
  }

  void press(const double * force, const Three & point)
  {
    Three lever{}, torque{};
    mju_sub3(lever.data(), point.data(), data_->xipos + 3 * tool_);
    mju_cross(torque.data(), lever.data(), force);
    mju_addTo3(data_->xfrc_applied + 6 * tool_, force);
    mju_addTo3(data_->xfrc_applied + 6 * tool_ + 3, torque.data());
  }

  void read_sensor()
  {
    double speed = 0.0;
    for (int i = 0; i < 6; ++i) {
      speed = std::max(speed, std::abs(data_->qvel[i]));
    }
    const double shaking = std::min(speed / *setting("full_speed"), 1.0);
    ringing_ = std::max(shaking, ringing_ * std::exp(-period_s() / *setting("ring_decay_s")));
    wander(noise_, setting("noise"), *setting("correlation"));
    wander(scatter_, setting("scatter"), std::exp(-speed * period_s() / *setting("scatter_rad")));

    // MuJoCo's sensors give the wrench that holds the tool, which is the load's opposite.
    Six held{};
    mju_mulMatVec(held.data(), setting("gain"), data_->sensordata, 6, 6);
    const double *bias = setting("bias"), *drift = setting("drift");
    for (int i = 0; i < 6; ++i) {
      reading_[i] = bias[i] + drift[i] * data_->time + noise_[i] + scatter_[i] - held[i];
    }
    add_tone(setting("ring"), ringing_);
    const double * tones = setting("shake");
    for (int tone = 0; tone < static_cast<int>(*setting("shake_tones")); ++tone) {
      add_tone(tones + 8 * tone, shaking);
    }
  }

  /// One step of a first-order autoregression whose spread is `sigma`.
  void wander(Six & values, const double * sigma, double kept)
  {
    for (int i = 0; i < 6; ++i) {
      values[i] = kept * values[i] + std::sqrt(1 - kept * kept) * sigma[i] * normal_(random_);
    }
  }

  void add_tone(const double * tone, double share)
  {
    mju_addToScl(reading_.data(), tone + 2, share * std::sin(tone[0] * data_->time + tone[1]), 6);
  }

  std::unique_ptr<mjModel, void (*)(mjModel *)> model_;
  std::unique_ptr<mjData, void (*)(mjData *)> data_;
  int tool_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  Six set_point_{}, noise_{}, scatter_{}, reading_{};
  Three tip_{};
  double contact_N_ = 0.0, ringing_ = 0.0;
};

}  // namespace mujoco_hardware
