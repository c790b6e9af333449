//! LLVM IR text, in and out.

use hlslc_ir::Module;
use hlslc_source::FileId;

use super::Job;

pub fn read(_file: FileId, job: &mut Job) -> Option<Module> {
    job.fail("LLVM IR input is not supported")
}

pub fn emit(_module: Module, job: &mut Job) -> Option<String> {
    job.fail("`-emit-llvm` is not supported")
}
