// The impedance control law on a gantry whose motion is known in closed form. The argument names
// a case.

#include <cmath>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>

#include "ft_payload_control/impedance/control_law.hpp"

using namespace ft_payload_control;
using namespace ft_payload_control::impedance;
using Eigen::AngleAxisd;
using Eigen::Vector3d;

#define CHECK(condition)                                         \
  if (!(condition)) {                                            \
    std::cerr << "line " << __LINE__ << ": " #condition << "\n"; \
    std::exit(1);                                                \
  }

namespace
{

constexpr double kDt = 0.004, kMass = 2.0, kWeight = 20.0;
enum
{
  kX,
  kY,
  kZ,
  kYaw,
  kPitch,
  kRoll,
  kSpareX,
  kCount
};

Joints all(double value) { return Joints::Constant(kCount, value); }
Joints one(int joint, double value) { return value * Joints::Unit(kCount, joint); }
bool near(double value, double wanted, double slack) { return std::abs(value - wanted) <= slack; }

/// Slides along x, y and z, a wrist, and a second slide along x. Each joint moves `kMass`.
struct Gantry : ArmModel
{
  std::string name = "base";
  std::vector<JointInfo> info{kCount, {"joint", -1.0, 1.0, 100.0, false}};
  Gantry() { info[kYaw] = {"yaw", -INFINITY, INFINITY, 100.0, true}; }

  const std::string & root() const override { return name; }
  const std::vector<JointInfo> & joints() const override { return info; }

  FrameState frame(const Joints & q) override
  {
    const AngleAxisd yaw(q[kYaw], Vector3d::UnitZ()), pitch(q[kPitch], Vector3d::UnitY());
    FrameState state;
    state.pose = Eigen::Translation3d(q[kX] + q[kSpareX], q[kY], q[kZ]) * yaw * pitch *
                 AngleAxisd(q[kRoll], Vector3d::UnitX());
    state.jacobian = Jacobian::Identity(6, kCount);
    state.jacobian(0, kSpareX) = 1.0;
    state.jacobian.block<3, 3>(3, kYaw) << Vector3d::UnitZ(), yaw * Vector3d::UnitY(),
      yaw * pitch * Vector3d::UnitX();
    return state;
  }

  /// The term in v² stands for Coriolis forces.
  Joints torque(const Joints &, const Joints & v, const Joints & a) override
  {
    return kMass * a + one(kZ, kWeight + v[kY] * v[kY]);
  }
};

struct Trial
{
  Gantry arm;
  Settings s;
  Joints q = all(0), v = all(0), load = all(0), torque = one(kZ, kWeight);
  Targets targets;
  std::optional<ControlLaw> law;
  double largest_step = 0.0, fastest = 0.0;

  Trial()
  {
    s.gains.joint_stiffness = s.gains.joint_damping = all(0);
    s.hold_stiffness = all(500), s.hold_damping = all(40);
    s.max_torque = all(100), s.max_torque_rate = all(1000);
    s.max_force_N = 50, s.max_moment_Nm = 10, s.joint_margin = 0.1;
    s.target_speed_m_s = 0.2, s.target_speed_rad_s = 0.5, s.state_timeout_s = 0.05;
  }

  void joint_spring() { s.gains.joint_stiffness = all(200), s.gains.joint_damping = all(40); }

  void cartesian_spring()
  {
    s.gains.cartesian_stiffness << 100, 200, 400, 100, 200, 400;
    s.gains.cartesian_damping.setConstant(40);
  }

  void run(double seconds)
  {
    if (!law) {
      law.emplace(arm, s, q);
    }
    for (double t = 0; t < seconds; t += kDt) {
      const Joints before = torque;
      torque = law->update(q, v, targets, kDt);
      v += (torque + load - arm.torque(q, v, all(0))) / kMass * kDt;
      q += v * kDt;
      q[kYaw] = std::remainder(q[kYaw], 2 * M_PI);
      largest_step = std::max(largest_step, (torque - before).cwiseAbs().maxCoeff());
      fastest = std::max(fastest, v.norm());
    }
  }

  bool refuses(const std::string & words)
  {
    try {
      ControlLaw(arm, s, q);
    } catch (const std::invalid_argument & error) {
      return std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
  }
};

/// The worst distance between a stiff arm and a soft one, on their way to the same target.
double lag(const std::function<void(Trial &)> & aim, bool feed_inertia)
{
  Trial soft, stiff;
  for (Trial * t : {&soft, &stiff}) {
    aim(*t);
  }
  stiff.s.gains.joint_stiffness *= 100, stiff.s.gains.joint_damping *= 5,
    stiff.s.max_torque_rate *= 100;
  stiff.s.gains.cartesian_stiffness *= 100, stiff.s.gains.cartesian_damping *= 5;
  soft.s.feed_inertia = feed_inertia, stiff.s.feed_inertia = true;
  double worst = 0.0;
  for (int step = 0; step < 10; ++step) {
    soft.run(0.04), stiff.run(0.04);
    worst = std::max(worst, std::abs(soft.q[kY] - stiff.q[kY]));
  }
  return worst;
}

const std::map<std::string, void (*)(Trial &)> kCases{
  {"starts_without_a_jump_even_beside_a_limit_and_away_from_its_posture",
   [](Trial & t) {
     t.cartesian_spring();
     t.q = all(0.3), t.q[kY] = 0.97;
     t.s.gains.null_stiffness = 100, t.s.gains.null_damping = 30, t.s.posture = one(kX, 0.5);
     t.run(0.02);
     CHECK(t.largest_step < 0.2);
   }},
  {"zero_stiffness_stays_where_it_is_left",
   [](Trial & t) {
     t.s.gains.joint_damping = all(20), t.load = one(kZ, 4);
     t.targets.joints = all(0.5);
     t.run(1), t.load = all(0), t.run(1);
     CHECK((t.q - one(kZ, 0.2)).norm() < 0.003 && t.v.norm() < 1e-4);
   }},
  {"each_axis_has_its_own_stiffness",
   [](Trial & t) {
     t.cartesian_spring();
     t.load << 2, 2, 2, 2, 2, 2, 2;
     t.run(3);
     CHECK(near(t.q[kX] + t.q[kSpareX], 0.02, 1e-4) && near(t.q[kY], 0.01, 1e-4));
     CHECK(near(t.q[kZ], 0.005, 1e-4) && near(t.q[kYaw], 0.005, 3e-4));
     CHECK(near(t.q[kPitch], 0.01, 3e-4) && near(t.q[kRoll], 0.02, 3e-4));
   }},
  {"tool_axes_turn_with_the_tool",
   [](Trial & t) {
     t.cartesian_spring();
     t.s.tool_axes = true, t.q[kYaw] = M_PI / 2, t.load = one(kY, 2);
     t.run(3);
     CHECK(near(t.q[kY], 0.02, 1e-4));
   }},
  {"half_a_turn_about_a_free_axis_leaves_the_others_stiff",
   [](Trial & t) {
     t.cartesian_spring();
     t.s.gains.cartesian_stiffness.tail<3>() << 200, 200, 0;
     t.load = one(kYaw, 60), t.run(2), t.load = one(kPitch, 2), t.run(2);
     CHECK(t.q[kYaw] > 2.9 && near(t.q[kPitch], 0.01, 1e-4) && near(t.q[kRoll], 0, 1e-4));
   }},
  {"the_posture_moves_spare_joints_and_not_the_tool",
   [](Trial & t) {
     t.cartesian_spring();
     t.s.gains.null_stiffness = 100, t.s.gains.null_damping = 30;
     t.s.posture = one(kX, 0.4) + one(kY, 0.3);
     t.run(3);
     CHECK(near(t.q[kX], 0.2, 1e-3) && near(t.q[kSpareX], -0.2, 1e-3) && near(t.q[kY], 0, 1e-5));
   }},
  {"new_gains_fade_in_and_anchor_a_floating_arm_where_it_is",
   [](Trial & t) {
     t.s.gains.joint_damping = all(20), t.load = one(kY, 4);
     t.run(1), t.load = all(0), t.run(1);
     const double y = t.q[kY];
     t.joint_spring(), t.cartesian_spring(), t.law->retune(t.s.gains), t.run(1);
     CHECK(y > 0.19 && near(t.q[kY], y, 1e-5));
     t.load = one(kY, 4), t.run(2);
     CHECK(near(t.q[kY] - y, 0.01, 1e-4));
     t.s.gains.joint_stiffness *= 7, t.largest_step = 0, t.law->retune(t.s.gains), t.run(2);
     CHECK(near(t.q[kY] - y, 0.0025, 1e-4) && t.largest_step < 0.2);
   }},
  {"a_pose_target_is_reached_at_the_set_speed",
   [](Trial & t) {
     t.cartesian_spring();
     t.s.feed_inertia = t.s.feed_coriolis = true;
     t.targets.pose = Eigen::Translation3d(0, 0.4, 0) * AngleAxisd(0.5, Vector3d::UnitY());
     t.run(1);
     CHECK(near(t.v[kY], 0.2, 0.002));
     t.run(2.5);
     CHECK((t.q - one(kY, 0.4) - one(kPitch, 0.5)).norm() < 1e-3);
   }},
  {"a_withdrawn_target_stops_the_arm",
   [](Trial & t) {
     t.joint_spring();
     t.targets.joints = one(kX, 0.8), t.run(0.6), t.targets = {};
     const double x = t.q[kX];
     t.run(1.5);
     CHECK(x > 0.2 && near(t.q[kX], x, 0.06) && t.v.norm() < 1e-3);
   }},
  {"inertia_feed_forward_removes_the_lag",
   [](Trial &) {
     const auto joints = [](Trial & t) { t.joint_spring(), t.targets.joints = one(kY, 0.5); };
     const auto pose = [](Trial & t) {
       t.cartesian_spring();
       t.targets.pose = Eigen::Isometry3d(Eigen::Translation3d(0, 0.5, 0));
     };
     CHECK(lag(joints, true) < lag(joints, false) / 4);
     CHECK(lag(pose, true) < lag(pose, false) / 4);
   }},
  {"coriolis_feed_forward_is_optional",
   [](Trial & t) {
     Trial fed;
     fed.s.feed_coriolis = true, fed.v = t.v = one(kY, 1);
     t.run(0.3), fed.run(0.3);
     CHECK(t.q[kZ] < -0.02 && near(fed.q[kZ], 0, 1e-9));
   }},
  {"torque_and_its_rate_are_limited",
   [](Trial & t) {
     t.joint_spring();
     t.s.max_torque = all(25), t.s.max_torque_rate = all(100), t.load = one(kX, 30);
     t.run(0.4);
     CHECK(t.torque[kX] == -25 && near(t.largest_step, 100 * kDt, 1e-12));
   }},
  {"a_blocked_spring_pushes_no_harder_than_its_limit",
   [](Trial & t) {
     t.cartesian_spring();
     t.targets.pose = Eigen::Translation3d(0, 0.4, 0) * AngleAxisd(1, Vector3d::UnitZ());
     ControlLaw law(t.arm, t.s, t.q);
     for (int i = 0; i < 200; ++i) {
       t.torque = law.update(t.q, t.v, t.targets, 0.02);
     }
     CHECK(near(t.torque[kY], 50, 0.01) && near(t.torque[kYaw], 10, 0.01));
   }},
  {"neither_a_push_nor_a_target_reaches_a_joint_limit",
   [](Trial & t) {
     t.s.gains.joint_damping = all(40), t.s.gains.joint_stiffness = one(kPitch, 200);
     t.s.gains.cartesian_stiffness[1] = 1000, t.s.gains.cartesian_damping[1] = 10,
     t.s.max_force_N = 90;
     t.q << 0.7, -0.7, 0, 0, 0.7, 0, 0;
     t.load = one(kX, 20), t.targets.joints = one(kPitch, 3);
     t.targets.pose = Eigen::Isometry3d(Eigen::Translation3d(0, -3, 0));
     t.run(3);
     CHECK(near(t.q[kX], 0.94, 1e-3) && near(t.q[kPitch], 0.9, 1e-3) && near(t.q[kY], -0.92, 0.01));
   }},
  {"a_continuous_joint_goes_the_short_way",
   [](Trial & t) {
     t.joint_spring();
     t.q[kYaw] = 3.1, t.targets.joints = one(kYaw, -3.1);
     t.run(2);
     CHECK(near(t.q[kYaw], -3.1, 1e-3) && t.fastest < 0.4);
   }},
  {"a_fault_holds_a_floating_arm_and_ignores_targets",
   [](Trial & t) {
     t.s.gains.joint_stiffness = one(kY, 200), t.s.gains.joint_damping = one(kY, 40),
     t.load = one(kX, 1);
     t.run(0.5), t.law->hold(Fault::heartbeat_lost), t.law->hold(Fault::speed_limit);
     const double x = t.q[kX];
     t.targets.joints = one(kY, 0.5), t.run(1.5);
     CHECK(near(t.q[kX], x, 0.003) && t.q[kY] == 0 && t.v.norm() < 1e-4);
     CHECK(t.law->fault() == Fault::heartbeat_lost);
   }},
  {"speed_and_distance_are_faults",
   [](Trial &) {
     for (auto limit :
          {&Settings::max_joint_speed, &Settings::max_speed_m_s, &Settings::max_distance_m}) {
       Trial t;
       t.s.*limit = 0.2, t.load = one(kY, 2);
       t.run(1.5);
       const bool far = limit == &Settings::max_distance_m;
       CHECK(t.law->fault() == (far ? Fault::distance_limit : Fault::speed_limit));
       CHECK(near(t.q[kY], far ? 0.204 : 0.024, 0.004));
     }
   }},
  {"bad_joint_states_keep_the_last_torque_and_end_in_blindness",
   [](Trial & t) {
     for (const double position : {double(NAN), double(INFINITY), 0.0}) {
       ControlLaw law(t.arm, t.s, t.q);
       for (int i = 0; i < 15; ++i) {
         CHECK(i > 11 || !law.blind());
         CHECK(law.update(all(position), one(kX, 0.1), {}, kDt) == one(kZ, kWeight));
       }
       CHECK(law.blind() && law.fault() == Fault::bad_state);
     }
     t.run(0.2);
     CHECK(t.law->fault() == Fault::none);
   }},
  {"bad_settings_are_refused",
   [](Trial & t) {
     const Settings good = t.s;
     t.s.gains.cartesian_stiffness[2] = 100;
     CHECK(t.refuses("cartesian.damping"));
     t.s = good, t.s.gains.joint_damping = all(-1);
     CHECK(t.refuses("joint.damping"));
     t.s = good, t.s.gains.null_stiffness = NAN;
     CHECK(t.refuses("null_space.stiffness"));
     t.s = good, t.s.max_torque = all(INFINITY);
     CHECK(t.refuses("no effort limit"));
     t.s = good, t.s.max_torque = all(kWeight - 1);
     CHECK(t.refuses("to hold the arm"));
     t.s = good, t.s.posture = all(2);
     CHECK(t.refuses("null_space.posture"));
     t.s = good, t.q[0] = NAN;
     CHECK(t.refuses("not finite"));
   }},
};

}  // namespace

int main(int argc, char ** argv)
{
  Trial trial;
  kCases.at(argv[argc - 1])(trial);
}
