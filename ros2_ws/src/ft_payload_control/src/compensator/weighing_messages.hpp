// What `~/weigh` answers.

#ifndef COMPENSATOR__WEIGHING_MESSAGES_HPP_
#define COMPENSATOR__WEIGHING_MESSAGES_HPP_

#include <fmt/format.h>

#include <string>

#include "ft_payload_control/compensator/workpiece.hpp"

namespace ft_payload_control::compensator
{

/// With the keys of the Python node's answer, but for the intervals.
inline std::string as_json(const Weighing & weighing, const std::string & frame)
{
  std::string escaped;
  for (const char letter : frame) {
    const bool special =
      letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    escaped +=
      special ? fmt::format("\\u{:04x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  const Eigen::Vector3d & com = weighing.piece.com_m;
  const Eigen::Vector3d & axis = weighing.unseen_axis;
  return fmt::format(
    R"({{"mass_kg": {:.4f}, "com_m": [{:.4f}, {:.4f}, {:.4f}], )"
    R"("unseen_axes": [[{:.3f}, {:.3f}, {:.3f}]], "frame_id": "{}"}})",
    weighing.piece.mass_kg, com.x(), com.y(), com.z(), axis.x(), axis.y(), axis.z(), escaped);
}

constexpr const char * why_not(Weighing::Outcome outcome)
{
  switch (outcome) {
    case Weighing::Outcome::not_at_rest:
      return "the arm is not at rest, or the load is not steady";
    case Weighing::Outcome::touched:
      return "the wrench is no weight: something touches the tool, or the bias has changed";
    case Weighing::Outcome::nothing_held:
      return "nothing is held, or the tool is lighter than it was";
    default:
      return "there is no valid output";
  }
}

}  // namespace ft_payload_control::compensator

#endif  // COMPENSATOR__WEIGHING_MESSAGES_HPP_
