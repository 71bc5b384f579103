//! A checkout of the project that starts with no records, and leaves none behind.

use foretest_core::{Event, Result};
use foretest_orchestrator::Workspace;
use foretest_trigger::{Checkout, Content};

use crate::context::Context;

pub(super) struct PrivateCopy {
    /// It has the user's own configuration, whatever the checkout holds.
    pub(super) workspace: Workspace,
    checkout: Checkout,
    _folder: tempfile::TempDir,
}

impl PrivateCopy {
    pub(super) fn new(original: &Workspace, context: &Context) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("foretest-eval-").tempdir()?;
        let checkout = Checkout::open(&original.root, &folder.path().join("checkout"), &context.cancel)?;
        let state_dir = foretest_sys::os::real_path(folder.path())?.join("state");
        let workspace = Workspace { root: checkout.project_root(), state_dir, ..original.clone() };
        Ok(Self { workspace, checkout, _folder: folder })
    }

    pub(super) fn hold(&self, content: Content<'_>, context: &Context) -> Result<()> {
        for warning in self.checkout.update(content, &[], &context.cancel)? {
            context.show(&Event::notice(warning));
        }
        Ok(())
    }
}
