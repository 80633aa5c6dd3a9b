//! `meaning`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::{output::Status, session::Session};
use crate::catalogue::topics::encoder_files::{self, Origin};
use crate::error::Result;
use crate::operations::{admin::meaning, discovery::topic_indexing};
use crate::wording;

#[derive(clap::Subcommand)]
pub enum MeaningCommand {
    /// Fetch the encoder (24 MB), and give every title its vector. Run it again to go on after a stop
    #[command(after_help = "Example: bookdesk meaning enable --from all-MiniLM-L6-v2")]
    Enable {
        /// A folder with model_quantized.onnx and tokenizer.json, to fetch nothing
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
        #[command(flatten)]
        hub: Hub,
    },
    /// Go back to search by words alone, and delete the vectors
    #[command(after_help = "Example: bookdesk meaning disable")]
    Disable,
    /// Show how many titles have their vectors, and check the encoder's files
    #[command(after_help = "Example: bookdesk meaning status")]
    Status,
}

#[derive(clap::Args)]
pub struct Hub {
    /// The Hugging Face hub, or a mirror of it
    #[arg(long, env = "HF_ENDPOINT", default_value = encoder_files::HUB, value_name = "URL")]
    pub hub_url: String,
}

pub async fn meaning(session: &Session, command: MeaningCommand) -> Result<Status> {
    let status = match command {
        MeaningCommand::Enable { from, hub } => {
            enable(session, from.map_or(Origin::Hub(hub.hub_url), Origin::Folder)).await?;
            meaning::progress(&session.library, &session.staff).await?
        }
        MeaningCommand::Disable => meaning::disable(session.writing(), &session.staff).await?,
        MeaningCommand::Status => meaning::status(&session.library, &session.staff).await?,
    };
    session.out.show(&status, wording::meaning_status)
}

async fn enable(session: &Session, origin: Origin) -> Result<()> {
    let library = session.writing();
    let begun = meaning::enable(library, &session.staff, &origin).await?;
    topic_indexing::index_words(library).await?;
    let style = ProgressStyle::with_template("Reading titles {wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(begun.titles as u64).with_style(style).with_position(begun.titles_done as u64);
    bar.reset_eta();
    while let done @ 1.. = topic_indexing::encode_some(library).await? {
        bar.inc(done as u64);
    }
    bar.finish_and_clear();
    Ok(())
}
