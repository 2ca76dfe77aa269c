//! Declares the subcommands and their flags. clap turns the doc comments in this file into the text of `--help`.

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use tdlens_analysis::features::show::parse_condition;
use tdlens_analysis::lint::Selector;
use tdlens_analysis::project::{Overrides, normalize, parse_define};
use tdlens_families::Version;
use tdlens_syntax::TableGenVersion;

/// A language server and linter for LLVM TableGen
#[derive(Parser)]
#[command(name = "tdlens", version, arg_required_else_help = needs_help(), args_conflicts_with_subcommands = true)]
#[command(mut_args(|flag| flag.hide(true)), override_usage = "tdlens <COMMAND>")]
#[command(after_help = "Exit codes: 0 no error, 1 the input has errors, 2 tdlens could not do its job")]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Clients of tblgen-lsp-server pass these flags with no subcommand.
    #[command(flatten)]
    lsp: Lsp,
}

/// Whether to print the help instead of starting the server. Some editors start a server with no arguments at all, so
/// the help is printed only if standard input is also a terminal or is empty.
fn needs_help() -> bool {
    let is_silent = || io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty);
    std::env::args_os().len() == 1 && (io::stdin().is_terminal() || is_silent())
}

impl Arguments {
    pub fn into_command(self) -> Command {
        self.command.unwrap_or(Command::Lsp(self.lsp))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Find mistakes in files and folders
    Check(Check),
    /// Show what a change does to the signatures and records
    Diff(Diff),
    /// Print some records, and where their values come from
    Show(Show),
    /// Tidy the indentation and the spaces of files and folders
    Fmt(Fmt),
    /// Print the functions that a DXIL, OpenCL or HLSL table declares
    Signatures(Signatures),
    /// Print all records as `llvm-tblgen --dump-json` does
    Records(Records),
    /// Describe a rule, or list the rules
    Explain {
        /// A rule's name, or the start of some, such as `dxil`
        rule: Option<Selector>,
    },
    /// Run the language server on standard input and output
    Lsp(Lsp),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Lsp {
    /// Use standard input and output, which is the default
    #[arg(long)]
    stdio: bool,
    /// Take roots and include folders from this tablegen_compile_commands.yml, if it exists
    #[arg(long = "tablegen-compilation-database", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub compilation_databases: Vec<OsString>,
    /// Look for includes in this folder
    #[arg(long = "tablegen-extra-dir", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub extra_dirs: Vec<PathBuf>,
    /// tblgen-lsp-server's flags for its log, which mean nothing here.
    #[arg(long, aliases = ["pretty", "input-style"], num_args = 0..=1, hide = true)]
    log: Vec<OsString>,
}

/// How files are read.
#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Look for includes in this folder
    #[arg(short = 'I', long = "include-dir", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_dirs: Vec<PathBuf>,
    /// Define a preprocessor macro
    #[arg(short = 'D', long = "define", value_name = "NAME", value_parser = parse_define)]
    defines: Vec<String>,
    /// Follow the TableGen of this LLVM version: 22, 23 or 24 [default: that of the checkout or the headers]
    #[arg(long, value_name = "VERSION")]
    tablegen_version: Option<TableGenVersion>,
    /// Use this configuration instead of the nearest tdlens.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Take roots and include folders from this tablegen_compile_commands.yml
    #[arg(long, alias = "tablegen-compilation-database", value_name = "FILE")]
    compilation_database: Option<PathBuf>,
}

impl Input {
    /// With `-I`, includes are looked for as llvm-tblgen does: in the working folder first.
    pub fn overrides(&self) -> Overrides {
        let working_dir = normalize(Path::new("."));
        let first = self.include_dirs.first().map(|_| working_dir.clone());
        Overrides {
            include_dirs: first.into_iter().chain(self.include_dirs.iter().map(|dir| normalize(dir))).collect(),
            working_dir: Some(working_dir),
            defines: self.defines.clone(),
            tablegen_version: self.tablegen_version,
            config: self.config.as_deref().map(normalize),
            compilation_database: self.compilation_database.as_deref().map(normalize),
            ..Overrides::default()
        }
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true)))]
pub struct Check {
    /// Files and folders [default: the working folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check every root that includes one of the files, not only the best one
    #[arg(long)]
    pub all_roots: bool,
    /// Check all roots of the files that have changed since the merge base with this Git revision
    #[arg(long, value_name = "REV")]
    pub changed: Option<String>,
    /// In folders and changes, also check the dx.op calls of .ll files. A .ll file that is named needs no flag
    #[arg(long)]
    pub ir: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Check at most this many roots at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Report only these rules, and TableGen errors
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Rules")]
    select: Vec<Selector>,
    /// Do not report these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Rules")]
    ignore: Vec<Selector>,
    /// Exit with 1 on warnings too
    #[arg(long, help_heading = "Rules")]
    pub deny_warnings: bool,
    /// Report only findings that this baseline does not hold
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    pub baseline: Option<PathBuf>,
    /// Store all present findings as a baseline, instead of reporting them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "fixing"], help_heading = "Rules")]
    pub write_baseline: Option<PathBuf>,
    /// Compare OpenCL tables with this opencl-c.h
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    opencl_header: Option<PathBuf>,
    /// Compare DXIL operations with this table of opcodes instead of the built-in one
    #[arg(long, value_name = "FILE", help_heading = "Rules")]
    dxil_table: Option<PathBuf>,

    /// Apply the safe fixes
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Print the fixes as a patch, and change no file
    #[arg(long, help_heading = "Fixes")]
    pub diff: bool,
    /// Add the fixes that change the generated code
    #[arg(long, requires = "fixing", help_heading = "Fixes")]
    pub unsafe_fixes: bool,

    #[command(flatten)]
    pub input: Input,
}

impl Check {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            select: self.select.clone(),
            ignore: self.ignore.clone(),
            opencl_header: self.opencl_header.as_deref().map(normalize),
            dxil_table: self.dxil_table.as_deref().map(normalize),
            ..self.input.overrides()
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Args)]
pub struct Diff {
    /// Files to compare in their roots, and folders to look for changes in [default: the whole repository]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The tag or commit before the change. A branch, or `REV...`, stands for the merge base
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    pub base: String,
    /// The Git revision after the change [default: the work tree]
    #[arg(long, value_name = "REV")]
    pub head: Option<String>,
    /// Exit with 1 if a signature, a record or their order differs
    #[arg(long)]
    pub exit_code: bool,
    /// Only the changes of these records, classes, operations or builtins, in full. `*` and `?` are wildcards
    #[arg(long = "name", value_name = "GLOBS", value_delimiter = ',')]
    pub names: Vec<String>,
    /// Only changes of these kinds
    #[arg(long = "kind", value_name = "KINDS", value_enum, value_delimiter = ',')]
    pub kinds: Vec<DiffKind>,
    /// Leave out the records that have only moved
    #[arg(long)]
    pub ignore_order: bool,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    pub format: DiffFormat,
    /// Compare at most this many roots at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffKind {
    Signature,
    Record,
    Order,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DiffFormat {
    #[default]
    Text,
    Json,
    /// For a pull request or a job summary
    Markdown,
}

#[derive(Args)]
pub struct Show {
    /// A root, or a file that one includes
    pub file: PathBuf,
    /// The names of the records. `*` and `?` are wildcards
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Only records of this class
    #[arg(long = "class", value_name = "CLASS")]
    pub classes: Vec<String>,
    /// Only records whose field is this value, or is a list that holds it
    #[arg(long = "where", value_name = "FIELD=VALUE", value_parser = parse_condition)]
    pub conditions: Vec<(String, String)>,
    /// Only records whose fields hold this def
    #[arg(long, value_name = "NAME")]
    pub uses: Vec<String>,
    /// Print only these fields
    #[arg(long = "field", value_name = "FIELD", value_delimiter = ',')]
    pub fields: Vec<String>,
    /// Follow each field to the line that supplied its value
    #[arg(long)]
    pub why: bool,
    /// How to print the records
    #[arg(long, value_enum, default_value_t)]
    pub format: ShowFormat,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ShowFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Fmt {
    /// Files and folders, or `-` for standard input [default: the working folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// List the files that would change, and change none
    #[arg(long)]
    pub check: bool,
    /// Print the changes as a patch, and change no file
    #[arg(long)]
    pub diff: bool,
    /// Touch only the lines that have changed since the merge base with this Git revision
    #[arg(long, value_name = "REV")]
    pub changed: Option<String>,
}

#[derive(Args)]
pub struct Signatures {
    /// A DXIL, OpenCL or HLSL table
    pub file: PathBuf,
    /// How to print the signatures
    #[arg(long, value_enum, default_value_t)]
    pub format: SignatureFormat,
    /// Only these builtins, operations or operation classes. `*` and `?` are wildcards
    #[arg(long = "name", value_name = "NAMES", value_delimiter = ',')]
    pub names: Vec<String>,
    /// Only overloads that use this type
    #[arg(long = "type", value_name = "TYPE")]
    pub ty: Option<String>,

    /// Only overloads that exist in this version, such as 1.2
    #[arg(long, value_name = "VERSION", help_heading = "DXIL")]
    pub dxil_version: Option<Version>,
    /// List DXIL's operations that the file does not define
    #[arg(long, help_heading = "DXIL")]
    pub missing: bool,
    /// Use this table of opcodes instead of the built-in one
    #[arg(long, value_name = "FILE", help_heading = "DXIL")]
    pub dxil_table: Option<PathBuf>,

    /// Only overloads that can be called in this version of OpenCL C, such as 1.2
    #[arg(long, value_name = "VERSION", value_parser = parse_cl_std, help_heading = "OpenCL")]
    pub cl_std: Option<Version>,
    /// Turn extensions and features on or off, as in -all,+cl_khr_fp16
    #[arg(long = "cl-ext", value_name = "SWITCHES", value_delimiter = ',', value_parser = parse_switch)]
    #[arg(allow_hyphen_values = true, help_heading = "OpenCL")]
    pub extensions: Vec<(String, bool)>,
    /// Only overloads that need this extension or feature
    #[arg(long = "extension", value_name = "NAME", help_heading = "OpenCL")]
    pub needing: Option<String>,

    /// Only overloads that this shader model has when 16-bit types are on, such as 6.2
    #[arg(long, value_name = "VERSION", help_heading = "HLSL")]
    pub shader_model: Option<Version>,

    #[command(flatten)]
    pub input: Input,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum SignatureFormat {
    #[default]
    Text,
    Json,
    /// A test for llvm/test/CodeGen/DirectX
    Lit,
    /// Prototypes and guards for opencl-c.h
    Header,
}

#[derive(Args)]
pub struct Records {
    /// A root: the file that llvm-tblgen would be given
    pub file: PathBuf,
    #[command(flatten)]
    pub input: Input,
}

/// Parses a version of OpenCL C, written as `2.0` or in Clang's spelling `CL2.0`.
fn parse_cl_std(text: &str) -> Result<Version, String> {
    let (number, known) =
        (text.trim_start_matches("CL").trim_start_matches("cl"), tdlens_families::opencl_c_versions());
    let found = known.iter().find(|version| version.to_string() == number);
    found.copied().ok_or_else(|| format!("expected one of {}", tdlens_families::prose::commas(&known)))
}

/// Parses `+NAME` or `-NAME` into the name and whether it is turned on.
fn parse_switch(text: &str) -> Result<(String, bool), String> {
    let name = parse_define(text.strip_prefix(['+', '-']).unwrap_or(text));
    Ok((name.map_err(|_| "expected +NAME or -NAME, such as -cl_khr_fp16")?, !text.starts_with('-')))
}
