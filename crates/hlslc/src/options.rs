//! What to compile for.

use hlslc_flags::Arguments;

use crate::Error;

/// The settings of a compilation.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Options {
    pub(crate) args: Arguments,
}

impl Options {
    /// Reads `dxc`'s flags.
    pub fn from_args(args: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Ok(Options { args: Arguments::parse(args).map_err(Error::new)? })
    }
}
