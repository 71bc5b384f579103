//! What the tools measured, kept in the store between runs.

use foretest_core::{Error, Result};
use foretest_store::{Store, Writer};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value that the store keeps under a key. `KIND` changes whenever the encoding does.
pub(super) trait StoredMeasurement: Serialize + DeserializeOwned {
    const KIND: &str;

    fn load(store: &Store, key: impl ToString) -> Result<Option<Self>> {
        Ok(store
            .measurement(Self::KIND, &key.to_string())?
            .and_then(|bytes| postcard::from_bytes(&bytes).ok()))
    }

    fn save(&self, writer: &Writer<'_>, key: impl ToString) -> Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(|error| Error::unexpected(&error))?;
        writer.measure(Self::KIND, &key.to_string(), &bytes)
    }
}
