use tdlens_syntax::rule;

use super::{undefined_extension, unguarded_float, unknown_extension};
use crate::edit::Spot;
use crate::opencl::c_type::{Access, CType, Space};
use crate::opencl::context::{Context, Slot};
use crate::opencl::language::{FP16, FP64, GENERIC_SPACE, IMAGE_3D_WRITES, NAMED_SPACES, READ_WRITE_IMAGES};
use crate::opencl::table::{Overload, Table};
use crate::opencl::type_needs;

rule! {
    /// An overload uses a type that needs a guard, and lacks that guard.
    ///
    /// Clang then offers the overload where its type does not exist.
    ///
    /// | Type | Guard |
    /// |---|---|
    /// | A generic pointer, an atomic type, `memory_order`, `memory_scope`, or a type of pipes or of enqueuing | Any extension, or OpenCL 2.0 |
    /// | A `read_write` image | `__opencl_c_read_write_images` |
    /// | A 3D image that is written | `cl_khr_3d_image_writes` |
    /// | A depth image | `cl_khr_depth_images` or `__opencl_depth_image_builtins` |
    /// | A multisample image | `cl_khr_gl_msaa_sharing` |
    /// | A 64-bit atomic type | `cl_khr_int64_base_atomics` |
    ///
    /// In a table that never names the macro, any extension or OpenCL 2.0 is enough.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"wait_group_events", [Void, Int, PointerType<Event, GenericAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let Extension = FuncExtOpenCLCGenericAddressSpace in
    /// def : Builtin<"wait_group_events", [Void, Int, PointerType<Event, GenericAS>]>;
    /// ```
    pub static RULE = "opencl-missing-guard", Warning;
}

/// A kind of type that needs a guard.
struct Need {
    subject: &'static str,
    applies: fn(&str, CType) -> bool,
    /// The macros that can guard the type. The finding suggests the first one that the table names. If the table names
    /// none of them, any guard will do.
    macros: &'static [&'static str],
    /// The wrapper class whose second argument makes the guard necessary.
    wrapper: Option<&'static str>,
    /// Whether Clang's table puts the guard on the type, and not on the builtins that use it.
    is_on_type: bool,
    /// A macro that is defined only where the type does not exist.
    excluded_by: Option<&'static str>,
}

const ANY_GUARD: Need = Need {
    subject: "a type of OpenCL 2.0",
    applies: |name, _| type_needs::is_new_in_2_0(name),
    macros: &[],
    wrapper: None,
    is_on_type: false,
    excluded_by: None,
};

const NEEDS: &[Need] = &[
    Need {
        subject: "a generic pointer",
        applies: |_, ty| ty.pointer == Some(Space::Generic),
        wrapper: Some("PointerType"),
        excluded_by: Some(NAMED_SPACES),
        ..ANY_GUARD
    },
    Need {
        subject: "a `read_write` image",
        applies: |_, ty| ty.access == Some(Access::ReadWrite),
        macros: &[READ_WRITE_IMAGES],
        wrapper: Some("ImageType"),
        ..ANY_GUARD
    },
    Need {
        subject: "a writable 3D image",
        applies: |name, ty| name == "image3d_t" && ty.access == Some(Access::WriteOnly),
        macros: &[IMAGE_3D_WRITES, "__opencl_c_3d_image_writes"],
        is_on_type: true,
        ..ANY_GUARD
    },
    Need {
        subject: "a depth image",
        applies: |name, _| matches!(name, "image2d_depth_t" | "image2d_array_depth_t"),
        macros: &["cl_khr_depth_images", "__opencl_depth_image_builtins"],
        is_on_type: true,
        ..ANY_GUARD
    },
    Need {
        subject: "a multisample image",
        applies: |name, _| name.starts_with("image2d") && name.contains("_msaa_"),
        macros: &["cl_khr_gl_msaa_sharing"],
        ..ANY_GUARD
    },
    Need {
        subject: "a 64-bit atomic type",
        applies: |name, _| matches!(name, "atomic_long" | "atomic_ulong" | "atomic_double"),
        macros: &["cl_khr_int64_base_atomics"],
        is_on_type: true,
        ..ANY_GUARD
    },
    ANY_GUARD,
];

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    if !table.has_guards {
        return;
    }
    let known = [&RULE, &undefined_extension::RULE, &unguarded_float::RULE, &unknown_extension::RULE];
    for need in NEEDS {
        let named = need.macros.iter().copied().find(|name| table.words.find(name).is_some());
        let is_guarded = |overload: &Overload<'_>| match named {
            Some(_) => overload.macros().any(|name| need.macros.contains(&name)),
            None => has_any_guard(table, need, *overload),
        };
        let applies = |ty: CType| (need.applies)(&table.words[ty.name], ty);
        for (builtin, slot, ()) in cx.slots(&|def| table.scalars(def).any(applies).then_some(())) {
            let mut unguarded = table.overloads(builtin).filter(|overload| !is_guarded(overload));
            if let Some(overload) = unguarded.find(|overload| applies(overload.member(slot.position).ty))
                && !cx.has_finding(&known, builtin)
            {
                let spot = spot_to_change(cx, need, overload, slot.position);
                if cx.report(&RULE, builtin, spot, || message(need, named, overload)).is_some() {
                    suspect(cx, need, overload, slot);
                }
            }
        }
    }
}

/// Whether the overload has any guard that may cover the type. The extensions of its `half` and `double` types do not
/// count.
fn has_any_guard(table: &Table, need: &Need, overload: Overload<'_>) -> bool {
    let mut own = table.macros(overload.builtin.macros).peekable();
    let is_guarded = overload.builtin.versions.min >= 200
        || own.peek().is_some()
        || table.macros(overload.shape().macros).any(|name| name != FP16 && name != FP64);
    is_guarded && need.excluded_by.is_none_or(|excluding| own.all(|name| name != excluding))
}

/// Where to report the missing guard. For a builtin in a multiclass, the guard usually goes around the `defm`.
fn spot_to_change(cx: &Context<'_>, need: &Need, overload: Overload<'_>, position: usize) -> Spot {
    let builtin = overload.builtin;
    let argument =
        need.wrapper.and_then(|class| cx.wrapper_argument((builtin, position), (class, 1), |it| it.is_anonymous()));
    argument.or_else(|| cx.defms(builtin).pop().map(Spot::near)).unwrap_or_else(|| cx.slot(builtin, position))
}

/// Notes the likely causes of the finding: a `let` around many builtins, or the definition of the type.
fn suspect(cx: &mut Context<'_>, need: &Need, overload: Overload<'_>, slot: Slot<'_>) {
    let written = |id, field| cx.record(id).trace(field).filter(|it| !it.is_inherited()).map(|it| it.location());
    let of_builtin = ["Extension", "MinVersion"].map(|field| written(overload.builtin.record, field));
    let ty = overload.member(slot.position).ty;
    let of_type = match ty.access {
        _ if !need.is_on_type => None,
        // `ImageType` chooses the extension.
        Some(_) => cx.record(slot.def.record).trace("Extension").and_then(|it| it.binding()),
        None => cx.type_extension(ty.name),
    };
    of_builtin.into_iter().chain([of_type]).for_each(|cause| cx.note_possible_cause(cause));
}

fn message(need: &Need, named: Option<&str>, overload: Overload<'_>) -> String {
    let guard = match (named.or(need.macros.first().copied()), need.wrapper) {
        (Some(name), _) => format!("`{name}`"),
        (None, Some(_)) => format!("`{GENERIC_SPACE}`"),
        (None, None) => "OpenCL 2.0 or an extension".to_owned(),
    };
    format!("`{}` uses {} but does not need {guard}", overload.declaration(), need.subject)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn any_guard_will_do_for_a_generic_pointer() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Void, PointerType<FGenTypeN, GenericAS>]>;
                //                                               ^^^^^^^^^ warning: `void f(__generic float *)` uses a generic pointer
                let MinVersion = CL20 in def : Builtin<"g", [Void, PointerType<Int, GenericAS>]>;
                let Extension = FunctionExtension<"cl_acme"> in def : Builtin<"h", [Void, PointerType<Int, GenericAS>]>;
            "#,
        );
    }

    #[test]
    fn a_read_write_image_needs_its_own_guard() {
        check(
            &RULE,
            r#"
                multiclass Query<string access> {
                  foreach image = [Image2d, Image3d] in def : Builtin<"levels", [Int, ImageType<image, access>]>;
                }
                let Extension = FunctionExtension<"cl_khr_mipmap_image"> in
                defm : Query<"RW">;
                //           ^^^^ warning: does not need `__opencl_c_read_write_images`
                let Extension = FuncExtOpenCLCReadWriteImages in def : Builtin<"f", [Int, ImageType<Image2d, "RW">]>;
            "#,
        );
    }

    #[test]
    fn reports_a_builtin_once() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Void, PointerType<AtomicInt>, Named<"memory_order">]>;
                //                        ^^^^^^^^^^^^^^^^^^^^^^ warning: a type of OpenCL 2.0
                def : Builtin<"g", [Void, ImageType<Image3d, "WO">]>;
                //                        ^^^^^^^^^^^^^^^^^^^^^^^^ warning: `cl_khr_3d_image_writes`
            "#,
        );
    }

    #[test]
    fn neither_a_float_type_nor_the_named_spaces_guard_a_generic_pointer() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Void, PointerType<Double, GenericAS>]>;
                //                                            ^^^^^^^^^ warning: uses a generic pointer
                let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in
                def : Builtin<"g", [Void, PointerType<Int, GenericAS>]>;
                //                                         ^^^^^^^^^ warning: uses a generic pointer
            "#,
        );
    }

    #[test]
    fn blames_a_let_around_several_builtins() {
        check(
            &RULE,
            r#"
                let MinVersion = CL12 in {
                //               ^^^^ warning: `void f(__generic int *)` uses a generic pointer
                  def : Builtin<"f", [Void, PointerType<Int, GenericAS>]>;
                  def : Builtin<"g", [Void, Named<"queue_t">]>;
                }
            "#,
        );
    }
}
