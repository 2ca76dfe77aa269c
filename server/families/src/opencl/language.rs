//! The versions of OpenCL, and the facts about extension macros that are written only in Clang's C++.

use std::fmt;

use crate::Version;

pub const GENERIC_SPACE: &str = "__opencl_c_generic_address_space";
pub const NAMED_SPACES: &str = "__opencl_c_named_address_space_builtins";
pub const READ_WRITE_IMAGES: &str = "__opencl_c_read_write_images";
pub const IMAGE_3D_WRITES: &str = "cl_khr_3d_image_writes";
pub const FP16: &str = "cl_khr_fp16";
pub const FP64: &str = "cl_khr_fp64";
pub const IMAGES: &str = "__opencl_c_images";
/// Clang defines this feature in every compilation.
pub const INT64: &str = "__opencl_c_int64";
pub const CPP: &str = "__cplusplus";

/// The versions of OpenCL C, oldest first. A new version needs only its number here.
pub const C_VERSIONS: &[u32] = &[100, 110, 120, 200, 300, 310];

/// The versions of C++ for OpenCL: the name, the value of `__OPENCL_CPP_VERSION__`, and the compatible OpenCL C.
pub const CPP_VERSIONS: &[(&str, u32, u32)] = &[("1.0", 100, 200), ("2021", 202_100, 300)];

/// Prefixes of the macros that are optional in OpenCL 3.0, but part of the language in 2.0.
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

/// Dependencies between macros, as (prefix of the dependent macro, required macro, first version that requires it).
/// From 3.0, Clang rejects a device that breaks one of them. The features for `double` atomics are the exception: Clang
/// just drops them.
const REQUIRES: &[(&str, &str, u32)] = &[
    ("__opencl_c_3d_image_writes", IMAGE_3D_WRITES, 300),
    ("__opencl_c_3d_image_writes", IMAGES, 300),
    ("__opencl_c_device_enqueue", GENERIC_SPACE, 300),
    ("__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables", 300),
    ("__opencl_c_ext_fp64", FP64, 100),
    ("__opencl_c_ext_fp64", "__opencl_c_fp64", 100),
    ("__opencl_c_fp64", FP64, 300),
    ("__opencl_c_pipes", GENERIC_SPACE, 300),
    (FP64, "__opencl_c_fp64", 300),
    (IMAGE_3D_WRITES, "__opencl_c_3d_image_writes", 300),
    (IMAGE_3D_WRITES, IMAGES, 300),
    (READ_WRITE_IMAGES, IMAGES, 300),
];

/// The macros that Clang requires of a device that has the macro `name`.
pub fn requirements(name: &str, version: u32) -> impl Iterator<Item = &'static str> {
    REQUIRES.iter().filter(move |&&(start, _, since)| version >= since && name.starts_with(start)).map(|it| it.1)
}

/// Whether a macro is named like an extension, a feature, or a macro that Clang derives from them.
pub fn is_extension(name: &str) -> bool {
    ["cl_", "cles_", "__cl_", "__opencl_"].iter().any(|start| name.starts_with(start))
}

/// The newest version that a file of Clang names. Every Clang with a table of builtins knows 3.0.
pub fn newest_version_in(text: &str) -> u32 {
    let is_named = |&number: &u32| {
        let Version { major, minor } = version(number);
        number <= 300
            || text.contains(&format!("OCL_C_{major}{minor}"))
            || text.contains(&format!("CL_VERSION_{major}_{minor}"))
    };
    C_VERSIONS.iter().copied().rfind(is_named).unwrap_or_default()
}

pub fn opencl_c_versions() -> Vec<Version> {
    C_VERSIONS.iter().map(|&number| version(number)).collect()
}

/// Versions are numbered as in `__OPENCL_C_VERSION__`: 120 is 1.2.
pub fn version_number(version: Version) -> u32 {
    version.major.saturating_mul(100).saturating_add(version.minor.saturating_mul(10))
}

pub fn version(number: u32) -> Version {
    Version::new(number / 100, number % 100 / 10)
}

/// The versions from `min` up to but not including `max`.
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

    pub fn all() -> impl Iterator<Item = Standard> {
        let of_cpp = CPP_VERSIONS.iter().map(|&(.., version)| Standard { version, is_cpp: true });
        C_VERSIONS.iter().map(|&version| Standard::c(version)).chain(of_cpp)
    }

    /// The name and the number of a version of C++ for OpenCL.
    pub fn cpp_version(self) -> Option<(&'static str, u32)> {
        CPP_VERSIONS.iter().find(|it| self.is_cpp && it.2 == self.version).map(|it| (it.0, it.1))
    }

    /// Whether every device has the macro.
    pub fn has_as_core(self, name: &str) -> bool {
        name == INT64 || self.version == 200 && CORE_IN_2_0.iter().any(|start| name.starts_with(start))
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cpp_version() {
            Some((name, _)) => write!(f, "CLC++{name}"),
            None => write!(f, "CL{}", version(self.version)),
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
    /// The part of this guard that the other guard does not need.
    pub fn beyond(&self, other: &Guard<'_>) -> Guard<'a> {
        let macros = self.macros.iter().copied().filter(|name| !other.macros.contains(name)).collect();
        Guard { macros, versions: if self.versions == other.versions { Versions::ALL } else { self.versions } }
    }

    /// The guard as the condition of an `#if`. `None` if the overload always exists.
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

/// Worded to follow "needs" in a message.
impl fmt::Display for Guard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms: Vec<String> = self.macros.iter().map(|name| format!("`{name}`")).collect();
        let Versions { min, .. } = self.versions;
        terms.extend((min > Versions::ALL.min).then(|| format!("OpenCL {} or later", version(min))));
        terms.extend(self.versions.end().map(|end| format!("OpenCL before {}", version(end))));
        if terms.is_empty() { f.write_str("nothing") } else { f.write_str(&crate::prose::list(&terms)) }
    }
}
