//! Indexing this machine's Python files, and reading their API.

use crate::handle::{c_string, named_c_string, slice, text, Handle};
use crate::results::{execution, syntax_errors};
use crate::{ffi, Client, Execution, Result, SyntaxError};
use std::ffi::{c_char, CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct IndexOptions {
    /// Of a new collection. By default, the server's.
    pub model: Option<String>,
    /// Also removes the files of any other path.
    pub prune: bool,
    /// Also takes what git or `.ignore` ignores, and tools' folders.
    pub no_ignore: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ApiOptions {
    /// As in [`IndexOptions`].
    pub no_ignore: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Indexed {
    pub file_count: i64,
    pub changed_file_count: i64,
    pub removed_file_count: i64,
    /// Of items, like the next three.
    pub written_count: i64,
    pub embedded_count: i64,
    pub truncated_count: i64,
    pub deleted_count: i64,
    /// Of the files that failed alone. Each names its file.
    pub errors: Vec<String>,
    /// Where chunks were embedded, if any were.
    pub embedding: Option<Execution>,
}

#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// "class", "function", "property", "variable", "constant", "type_alias" or "import".
    pub kind: String,
    /// The class that it is in, or empty.
    pub scope: String,
    pub name: String,
    pub docstring: String,
    /// For an import, the dotted path where the name is defined.
    pub target: Option<String>,
    pub line: i32,
    pub is_public: bool,
}

#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Module {
    pub name: String,
    pub path: Option<PathBuf>,
    pub stub_path: Option<PathBuf>,
    pub definitions: Vec<Definition>,
    pub errors: Vec<SyntaxError>,
    pub is_public: bool,
}

/// It may outlive its client.
pub struct Package {
    /// In order of name.
    pub modules: Vec<Module>,
    /// Of the files that could not be read or parsed. Each names its file.
    pub errors: Vec<String>,
    /// Where the modules were linked.
    pub execution: Execution,
    handle: Handle<ffi::Package>,
}

impl Package {
    /// All of it, with signatures and imports: an `AnalyzePackageResponse`, in protobuf's JSON.
    pub fn to_json(&self) -> Result<String> {
        // SAFETY: the handle keeps the package, and the text is freed as tercet.h says.
        unsafe {
            let write = |out| ffi::tercet_package_json(self.handle.pointer, out);
            Handle::new(ffi::tercet_text_free, write).map(|json| text(json.pointer))
        }
    }
}

fn c_paths(paths: &[impl AsRef<Path>]) -> Result<Vec<CString>> {
    let one = |path: &Path| named_c_string(path.as_os_str().as_bytes(), format_args!("{path:?}"));
    paths.iter().map(|path| one(path.as_ref())).collect()
}

unsafe fn texts(pointers: *const *const c_char, count: usize) -> Vec<String> {
    let all = slice(pointers, count).iter();
    all.map(|&pointer| text(pointer)).collect()
}

unsafe fn path(pointer: *const c_char) -> Option<PathBuf> {
    let bytes = CStr::from_ptr(pointer).to_bytes();
    (!bytes.is_empty()).then(|| OsStr::from_bytes(bytes).into())
}

unsafe fn module(raw: &ffi::Module) -> Module {
    let definition = |one: &ffi::Definition| Definition {
        kind: text(one.kind),
        scope: text(one.scope),
        name: text(one.name),
        docstring: text(one.docstring),
        target: Some(text(one.target)).filter(|target| !target.is_empty()),
        line: one.line,
        is_public: one.is_public != 0,
    };
    let definitions = slice(raw.definitions, raw.definition_count);
    Module {
        name: text(raw.name),
        path: path(raw.path),
        stub_path: path(raw.stub_path),
        definitions: definitions.iter().map(definition).collect(),
        errors: syntax_errors(raw.errors, raw.error_count),
        is_public: raw.is_public != 0,
    }
}

// SAFETY, for each call below: its arguments outlive it, and its handle keeps all that it points to.
impl Client {
    /// Brings a collection up to date with files and folders, as `tercet index` does. It makes the
    /// collection if need be.
    pub fn index(
        &self,
        paths: &[impl AsRef<Path>],
        collection: &str,
        options: &IndexOptions,
    ) -> Result<Indexed> {
        let (paths, collection) = (c_paths(paths)?, c_string(collection)?);
        let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        let model = c_string(options.model.as_deref().unwrap_or_default())?;
        let flags = (u32::from(options.no_ignore) * ffi::FIND_NO_IGNORE)
            | (u32::from(options.prune) * ffi::INDEX_PRUNE);
        unsafe {
            let handle = Handle::new(ffi::tercet_indexed_free, |out| {
                ffi::tercet_index(
                    self.0.pointer,
                    collection.as_ptr(),
                    model.as_ptr(),
                    pointers.as_ptr(),
                    pointers.len(),
                    flags,
                    out,
                )
            })?;
            let raw = handle.get();
            Ok(Indexed {
                file_count: raw.file_count,
                changed_file_count: raw.changed_file_count,
                removed_file_count: raw.removed_file_count,
                written_count: raw.written_count,
                embedded_count: raw.embedded_count,
                truncated_count: raw.truncated_count,
                deleted_count: raw.deleted_count,
                errors: texts(raw.errors, raw.error_count),
                embedding: (raw.embedded_count > 0)
                    .then(|| execution(raw.device, raw.implementation)),
            })
        }
    }

    /// Links the APIs of the modules in files and folders, as `tercet api` does.
    pub fn api(&self, paths: &[impl AsRef<Path>], options: &ApiOptions) -> Result<Package> {
        let paths = c_paths(paths)?;
        let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        let flags = u32::from(options.no_ignore) * ffi::FIND_NO_IGNORE;
        unsafe {
            let handle = Handle::new(ffi::tercet_package_free, |out| {
                ffi::tercet_api(
                    self.0.pointer,
                    pointers.as_ptr(),
                    pointers.len(),
                    flags,
                    out,
                )
            })?;
            let raw = handle.get();
            let modules = slice(raw.modules, raw.module_count);
            Ok(Package {
                modules: modules.iter().map(|one| module(one)).collect(),
                errors: texts(raw.errors, raw.error_count),
                execution: execution(raw.device, raw.implementation),
                handle,
            })
        }
    }
}
