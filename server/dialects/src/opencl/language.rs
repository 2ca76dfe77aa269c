//! The versions of OpenCL, and which extension and feature macros Clang defines in each.

use std::fmt;

use crate::Version;

pub const GENERIC_SPACE: &str = "__opencl_c_generic_address_space";
pub const NAMED_SPACES: &str = "__opencl_c_named_address_space_builtins";
pub const READ_WRITE_IMAGES: &str = "__opencl_c_read_write_images";
pub const IMAGE_3D_WRITES: &str = "cl_khr_3d_image_writes";
pub const FP16: &str = "cl_khr_fp16";
pub const FP64: &str = "cl_khr_fp64";
pub const SUBGROUP_BUILTINS: &str = "__opencl_subgroup_builtins";
const IMAGES: &str = "__opencl_c_images";
const CPP: &str = "__cplusplus";

/// Optional in OpenCL 3.0, but part of the language in 2.0.
const CORE_IN_2_0: &[&str] = &[
    "__opencl_c_atomic_",
    "__opencl_c_device_enqueue",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
    "cl_khr_depth_images",
    GENERIC_SPACE,
    IMAGES,
    READ_WRITE_IMAGES,
];

/// The first version with a macro, by the start of its name. Any other macro may be defined in every version.
const SINCE: &[(&str, u32)] = &[
    ("__opencl_c_int64", 100),
    ("__opencl_c_subgroups", 300),
    ("__opencl_c_fp64", 300),
    ("__opencl_c_3d_image_writes", 300),
    ("__opencl_c_", 200),
    ("cl_ext_float_atomics", 200),
    ("cl_khr_extended_bit_ops", 200),
    ("cl_khr_integer_dot_product", 200),
    ("cl_khr_kernel_clock", 200),
    ("cl_khr_mipmap_image", 200),
    ("cl_khr_srgb_image_writes", 200),
    ("cl_khr_subgroup", 200),
    ("cl_khr_depth_images", 120),
    ("cl_intel_subgroup", 120),
    ("cl_intel_device_side_avc", 120),
];

/// What a macro cannot be defined without, by the start of its name.
const REQUIRES: &[(&str, &str)] = &[
    ("__opencl_c_3d_image_writes", IMAGE_3D_WRITES),
    ("__opencl_c_device_enqueue", GENERIC_SPACE),
    ("__opencl_c_ext_fp", "cl_ext_float_atomics"),
    ("__opencl_c_ext_fp16", FP16),
    ("__opencl_c_ext_fp64", FP64),
    ("__opencl_c_fp64", FP64),
    ("__opencl_c_integer_dot_product", "cl_khr_integer_dot_product"),
    ("__opencl_c_kernel_clock", "cl_khr_kernel_clock"),
    ("__opencl_c_pipes", GENERIC_SPACE),
    ("cl_khr_mipmap_image_writes", "cl_khr_mipmap_image"),
    (READ_WRITE_IMAGES, IMAGES),
];

/// The others follow from the language, or from other macros.
pub fn can_be_switched(name: &str) -> bool {
    ![NAMED_SPACES, SUBGROUP_BUILTINS, CPP].contains(&name)
}

pub fn requires(name: &str, base: &str) -> bool {
    REQUIRES.iter().any(|&(start, needed)| needed == base && name.starts_with(start))
}

/// Versions are numbered as in `__OPENCL_C_VERSION__`: 120 is 1.2.
pub fn version_number(version: Version) -> u32 {
    version.major.saturating_mul(100).saturating_add(version.minor.saturating_mul(10))
}

pub fn version(number: u32) -> Version {
    Version::new(number / 100, number % 100 / 10)
}

/// From `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Versions {
    pub min: u32,
    pub max: u32,
}

impl Versions {
    pub const ALL: Versions = Versions { min: 100, max: u32::MAX };

    pub fn contains(self, version: u32) -> bool {
        (self.min..self.max).contains(&version)
    }

    pub fn overlaps(self, other: Versions) -> bool {
        self.min.max(other.min) < self.max.min(other.max)
    }

    pub fn end(self) -> Option<u32> {
        (self.max != Versions::ALL.max).then_some(self.max)
    }
}

/// A value of `-cl-std`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Standard {
    /// For C++, the version of OpenCL C that it is compatible with.
    pub version: u32,
    pub is_cpp: bool,
}

impl Standard {
    pub const fn c(version: u32) -> Standard {
        Standard { version, is_cpp: false }
    }

    /// Whether a device may do without the macro.
    pub fn is_optional(self, name: &str) -> bool {
        let is_core = self.version == 200 && CORE_IN_2_0.iter().any(|start| name.starts_with(start));
        !is_core && can_be_switched(name)
    }

    /// Whether Clang derives a macro from one that it depends on, or refuses to have it without that.
    pub fn clang_ties(self, name: &str, base: &str) -> bool {
        let is_checked = [GENERIC_SPACE, IMAGES].contains(&base)
            || ["_fp64", "_3d_image_writes"].iter().any(|end| name.ends_with(end));
        !can_be_switched(name) || self.version >= 300 && is_checked
    }

    /// Whether the macro is defined on a device that has everything, but for what `is_off`.
    pub fn defines(self, name: &str, is_off: &dyn Fn(&str) -> bool) -> bool {
        if is_off(name) {
            return false;
        }
        let defines = |name: &str| self.defines(name, is_off);
        // Clang refuses to give these pairs different values.
        let feature = name.strip_prefix("cl_khr_").filter(|_| name == FP64 || name == IMAGE_3D_WRITES);
        if self.version >= 300 && feature.is_some_and(|rest| is_off(&format!("__opencl_c_{rest}"))) {
            return false;
        }
        match name {
            CPP => self.is_cpp,
            NAMED_SPACES => !defines(GENERIC_SPACE),
            SUBGROUP_BUILTINS => {
                ["cl_intel_subgroups", "cl_khr_subgroups", "__opencl_c_subgroups"].map(defines) != [false; 3]
            }
            IMAGE_3D_WRITES if self.version >= 300 => defines(IMAGES),
            _ => {
                let since = SINCE.iter().find(|(start, _)| name.starts_with(start)).map_or(0, |&(_, since)| since);
                self.version >= since && REQUIRES.iter().all(|(start, base)| !name.starts_with(start) || defines(base))
            }
        }
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_cpp, self.version) {
            (false, number) => write!(f, "CL{}", version(number)),
            (true, 200) => f.write_str("CLC++1.0"),
            (true, _) => f.write_str("CLC++2021"),
        }
    }
}

/// What an overload needs in order to exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard<'a> {
    pub macros: Vec<&'a str>,
    pub versions: Versions,
}

impl<'a> Guard<'a> {
    /// Without what the other needs too.
    pub fn beyond(&self, other: &Guard<'_>) -> Guard<'a> {
        let macros = self.macros.iter().copied().filter(|name| !other.macros.contains(name)).collect();
        Guard { macros, versions: if self.versions == other.versions { Versions::ALL } else { self.versions } }
    }

    /// For `#if`. `None` when the overload always exists.
    pub fn condition(&self) -> Option<String> {
        let compare = |operator: &str, number: u32| {
            let Version { major, minor } = version(number);
            format!("__OPENCL_C_VERSION__ {operator} CL_VERSION_{major}_{minor}")
        };
        let mut terms: Vec<String> = self.macros.iter().map(|name| format!("defined({name})")).collect();
        terms.extend((self.versions.min > Versions::ALL.min).then(|| compare(">=", self.versions.min)));
        terms.extend(self.versions.end().map(|end| compare("<", end)));
        (!terms.is_empty()).then(|| terms.join(" && "))
    }
}

/// To follow "needs".
impl fmt::Display for Guard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms: Vec<String> = self.macros.iter().map(|name| format!("`{name}`")).collect();
        let Versions { min, .. } = self.versions;
        terms.extend((min > Versions::ALL.min).then(|| format!("OpenCL {} or later", version(min))));
        terms.extend(self.versions.end().map(|end| format!("OpenCL before {}", version(end))));
        if terms.is_empty() { f.write_str("nothing") } else { f.write_str(&crate::prose::list(&terms)) }
    }
}
