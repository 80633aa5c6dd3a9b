//! The encoder's two files: fetching them, and making sure that they are the very ones that it was built for.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use reqwest::Url;
use sha2::{Digest, Sha256};

use crate::error::{Result, refuse};
use crate::http_client;

pub const HUB: &str = "https://huggingface.co";
const REVISION: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
const MAX_BYTES: usize = 32 << 20;
const TIMEOUT: Duration = Duration::from_secs(900);

pub const MODEL: Pinned = Pinned {
    on_hub: "onnx/model_quantized.onnx",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
pub const TOKENIZER: Pinned =
    Pinned { on_hub: "tokenizer.json", sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0" };

pub struct Pinned {
    on_hub: &'static str,
    sha256: &'static str,
}

pub enum Origin {
    Hub(String),
    /// With the files side by side, or laid out as on the hub.
    Folder(PathBuf),
}

pub fn folder_beside(library: &Path) -> PathBuf {
    library.with_extension("encoder")
}

/// Puts whichever files are missing or damaged into `folder`. Each appears only once it is whole and right.
pub async fn install(origin: &Origin, folder: &Path) -> Result<()> {
    for file in [TOKENIZER, MODEL] {
        let bytes = match origin {
            Origin::Folder(from) => file.read(from)?,
            Origin::Hub(_) if file.read(folder).is_ok() => continue,
            Origin::Hub(hub) => {
                match fetch(&format!("{}/{REVISION}/{}", hub.trim_end_matches('/'), file.on_hub)).await {
                    Ok(bytes) => file.checked(bytes, hub)?,
                    Err(why) => {
                        refuse!(
                            conflict,
                            "encoder_not_fetched",
                            "{} could not be fetched from {hub}: {}.",
                            file.name(),
                            why.root_cause()
                        )
                    }
                }
            }
        };
        let write = || -> anyhow::Result<()> {
            std::fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&bytes)?;
            draft.as_file().sync_all()?;
            Ok(draft.persist(folder.join(file.name())).map(drop)?)
        };
        write().with_context(|| format!("could not write to {}", folder.display()))?;
    }
    Ok(())
}

async fn fetch(address: &str) -> anyhow::Result<Vec<u8>> {
    let url = Url::parse(address)?;
    // The hub sends large files on to hosts whose names change, and the hash vouches for whichever it is.
    let request = http_client::client_following(&url, |_| true)?.get(url).timeout(TIMEOUT);
    http_client::body_within(request.send().await?.error_for_status()?, MAX_BYTES).await
}

impl Pinned {
    pub fn read(&self, folder: &Path) -> Result<Vec<u8>> {
        let place = folder.display().to_string();
        let mut bytes = Vec::new();
        let file = File::open(folder.join(self.name())).or_else(|_| File::open(folder.join(self.on_hub)));
        if let Err(why) = file.and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes)) {
            refuse!(not_found, "encoder_missing", "{} can't be read in {place}: {why}.", self.name());
        }
        self.checked(bytes, &place)
    }

    fn checked(&self, bytes: Vec<u8>, place: &str) -> Result<Vec<u8>> {
        if Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() != self.sha256 {
            refuse!(
                invalid,
                "encoder_damaged",
                "{} from {place} is damaged, or another version: its SHA-256 differs.",
                self.name()
            );
        }
        Ok(bytes)
    }

    fn name(&self) -> &'static str {
        self.on_hub.rsplit('/').next().unwrap_or_default()
    }
}
