//! The DXIL back end, and the flags that only it reads.

use hlslc_ir::Module;

use super::Job;

pub fn compile(_module: Module, job: &mut Job) -> Option<Vec<u8>> {
    job.fail("DXIL output is not supported")
}

pub fn disassemble(_object: &[u8]) -> Result<String, String> {
    Err("disassembling DXIL is not supported".into())
}
