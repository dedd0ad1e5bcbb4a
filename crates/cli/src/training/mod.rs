//! The commands that train, and the flags that they share.

pub mod experiments;
pub mod pretrain;
mod progress;
pub mod train;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use radlabel_formats::ReadOptions;
use radlabel_formats::disk::{Output, is_stream};
use radlabel_train::{Config, Device, Run};

use self::progress::Progress;
use crate::output::refuse_inputs;

#[derive(Clone, Copy, clap::ValueEnum)]
enum DeviceChoice {
    /// CUDA if it is built in and a GPU is there, and otherwise the CPU
    Auto,
    Cpu,
    Cuda,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct TrainingArgs {
    /// What to start from: chest, es-entities, a .gguf, a checkpoint's folder or a Hugging Face name [default: chest]
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,

    /// A TOML file, or a preset: chest, es-entities, paper or experiments
    #[arg(long, value_name = "FILE")]
    config: Option<String>,

    /// The number of steps [default: from the config, or by the amount of data]
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,

    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,

    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl TrainingArgs {
    /// `base` stands where no config is given.
    fn config(&self, base: Config) -> Result<Config> {
        let mut config = self.config.as_deref().map_or(Ok(base), Config::load)?;
        config.from = self.from.clone().unwrap_or(config.from);
        config.training.steps = self.steps.map(NonZeroUsize::get).or(config.training.steps);
        Ok(config)
    }

    /// Does the work with a progress bar.
    fn run<T>(&self, output: &Path, work: impl FnOnce(&mut Run) -> Result<T>) -> Result<T> {
        // Shards already keep every core busy, and candle's own threads would spin beside them, which halves the speed.
        // SAFETY: the process has no other thread yet.
        unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
        let device = match self.device {
            DeviceChoice::Cpu => Device::Cpu,
            DeviceChoice::Auto => Device::new_cuda(0).unwrap_or(Device::Cpu),
            DeviceChoice::Cuda => {
                ensure!(
                    cfg!(feature = "cuda"),
                    "this radlabel was built without CUDA; build it with `--features cuda`"
                );
                Device::new_cuda(0).context("cannot use the GPU")?
            }
        };
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .use_current_thread()
            .build_global()?;
        let mut progress = Progress::new();
        work(&mut Run {
            output,
            device,
            observe: &mut |event| {
                progress.show(&event);
                Ok(())
            },
        })
    }
}

/// Refuses now what could not be written at the end of the run.
fn check_model_path(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    ensure!(!output.is_dir(), "{} is a folder; name the file to write", output.display());
    ensure!(output != "-" && !is_stream(output), "a model is written to a file, beside its checkpoint; name one");
    refuse_inputs(output, inputs, &ReadOptions::default())?;
    Ok(Output::create(Some(output)).map(drop)?)
}
