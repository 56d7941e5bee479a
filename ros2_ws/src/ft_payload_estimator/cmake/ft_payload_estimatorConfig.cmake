# find_package(ft_payload_estimator REQUIRED)
# target_link_libraries(my_controller ft_payload_estimator::compensation)

include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)

if(NOT TARGET ft_payload_estimator::compensation)
  # This file is installed as PREFIX/share/ft_payload_estimator/cmake/.
  get_filename_component(
    ft_payload_estimator_INCLUDE_DIRS "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(ft_payload_estimator::compensation INTERFACE IMPORTED)
  set_target_properties(ft_payload_estimator::compensation PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${ft_payload_estimator_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES Eigen3::Eigen
    INTERFACE_COMPILE_FEATURES cxx_std_14)
endif()

# For ament_target_dependencies().
set(ft_payload_estimator_TARGETS ft_payload_estimator::compensation)
