// The internal macros that Clang's tables test. This text stands in for opencl-c-base.h where a table has none.

#ifndef __opencl_c_generic_address_space
#define __opencl_c_named_address_space_builtins
#endif

#if defined cl_khr_subgroups || defined __opencl_c_subgroups || defined cl_intel_subgroups
#define __opencl_subgroup_builtins
#endif

#if __OPENCL_C_VERSION__ >= 200 || defined __OPENCL_CPP_VERSION__ || defined cl_khr_depth_images
#define __opencl_depth_image_builtins
#endif
