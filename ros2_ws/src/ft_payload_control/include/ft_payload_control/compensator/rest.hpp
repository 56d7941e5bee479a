// The last half second of readings, and whether the arm was at rest during it.

#ifndef FT_PAYLOAD_CONTROL__COMPENSATOR__REST_HPP_
#define FT_PAYLOAD_CONTROL__COMPENSATOR__REST_HPP_

#include <Eigen/Geometry>
#include <array>
#include <cstddef>
#include <optional>

#include "ft_payload_control/compensator/tool.hpp"

namespace ft_payload_control
{

class RestWindow
{
public:
  static constexpr std::size_t blocks = 5;
  static constexpr double block_s = 0.1;
  static constexpr double max_rotation_rad = 0.3 * EIGEN_PI / 180.0;

  /// After a gap, in which anything may have happened.
  void clear() noexcept
  {
    ended_ = 0;
    open_ = {};
  }

  /// Returns whether this reading ends a block.
  bool add(double period_s, const Wrench & raw, const Eigen::Isometry3d & link_pose) noexcept
  {
    open_.sum += raw;
    open_.count += 1.0;
    open_.span_s += period_s;
    if (open_.span_s < block_s - 1e-9) {
      return false;
    }
    open_.link.pose = link_pose;
    blocks_[ended_++ % blocks] = open_;
    open_ = {};
    return true;
  }

  [[nodiscard]] bool is_full() const noexcept { return ended_ >= blocks; }

  /// The link, once the window is full and at rest.
  [[nodiscard]] const FrameMotion & link() const noexcept { return blocks_[0].link; }

  /// The mean external wrench by `tool`, if the link has not turned and the blocks' means differ
  /// by no more than `level`.
  [[nodiscard]] std::optional<Wrench> at_rest(
    const Tool & tool, const WrenchBound & level) const noexcept
  {
    if (!is_full()) {
      return std::nullopt;
    }
    const Eigen::Quaterniond first(blocks_[0].link.pose.linear());
    Eigen::Matrix<double, 6, blocks> means;
    Eigen::Index column = 0;
    for (const Block & block : blocks_) {
      if (first.angularDistance(Eigen::Quaterniond(block.link.pose.linear())) > max_rotation_rad) {
        return std::nullopt;
      }
      means.col(column++) = tool.external(block.sum / block.count, block.link);
    }
    if (level.exceeded_by(means.rowwise().maxCoeff() - means.rowwise().minCoeff())) {
      return std::nullopt;
    }
    return means.rowwise().mean();
  }

private:
  struct Block
  {
    Wrench sum = Wrench::Zero();
    double count = 0.0;
    double span_s = 0.0;
    FrameMotion link;
  };

  std::array<Block, blocks> blocks_;
  Block open_;
  std::size_t ended_ = 0;
};

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__COMPENSATOR__REST_HPP_
