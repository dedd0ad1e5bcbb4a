//! The device: its buffers, and one queue of dispatches that ends in one read-back.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use bytemuck::Pod;
use futures_channel::oneshot;
use radlabel_model::{Error, Result};
use wgpu::{Buffer, BufferUsages, ComputePipeline, ErrorFilter};

pub fn failed(cause: impl ToString) -> Error {
    Error::Backend(format!("WebGPU failed: {}", cause.to_string()))
}

/// A buffer, which goes back to the spare ones if it was taken from them.
pub struct Memory {
    buffer: Buffer,
    home: Option<Rc<RefCell<Vec<Buffer>>>>,
}

impl Deref for Memory {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(home) = &self.home {
            home.borrow_mut().push(self.buffer.clone());
        }
    }
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Dispatches run in order, so a later one may write a buffer that an earlier one has yet to read.
    spare: Rc<RefCell<Vec<Buffer>>>,
    commands: RefCell<Option<wgpu::CommandEncoder>>,
}

impl Gpu {
    pub async fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await.map_err(failed)?;
        let (device, queue) = adapter.request_device(&Default::default()).await.map_err(failed)?;
        Ok(Self { device, queue, spare: Rc::default(), commands: RefCell::default() })
    }

    pub fn compile(&self, source: &str, entry: &str) -> ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn allocate(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        let (size, usage) = (bytes as u64, usage | BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A buffer of its own that holds these values.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Memory {
        let buffer = self.allocate(size_of_val(values), BufferUsages::STORAGE | BufferUsages::UNIFORM);
        self.write(&buffer, values);
        Memory { buffer, home: None }
    }

    /// The write comes before all dispatches that are not yet submitted.
    pub fn write<T: Pod>(&self, buffer: &Buffer, values: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
    }

    /// Room for at least this many words of four bytes, with anything in it.
    pub fn scratch(&self, words: usize) -> Memory {
        let bytes = (4 * words).next_power_of_two().max(1 << 20);
        let mut spare = self.spare.borrow_mut();
        let buffer = match spare.iter().position(|buffer| buffer.size() == bytes as u64) {
            Some(index) => spare.swap_remove(index),
            None => self.allocate(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        };
        Memory { buffer, home: Some(self.spare.clone()) }
    }

    fn record(&self, work: impl FnOnce(&mut wgpu::CommandEncoder)) {
        work(self.commands.borrow_mut().get_or_insert_with(|| self.device.create_command_encoder(&Default::default())));
    }

    /// The shader finds `settings` at binding 0, and `buffers` at those that follow.
    pub fn dispatch(&self, shader: &ComputePipeline, settings: [u32; 4], buffers: &[&Buffer], groups: [usize; 2]) {
        let settings = self.upload(&settings);
        let bound = (0..).zip([&*settings].into_iter().chain(buffers.iter().copied()));
        let entries =
            bound.map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let (layout, entries) = (&shader.get_bind_group_layout(0), &Vec::from_iter(entries));
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        self.record(|commands| {
            let mut pass = commands.begin_compute_pass(&Default::default());
            pass.set_pipeline(shader);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(groups[0] as u32, groups[1] as u32, 1);
        });
    }

    /// Submits what `dispatches` records, and reads this many floats from the buffer that it gives.
    pub async fn run(&self, floats: usize, dispatches: impl FnOnce() -> Result<Memory>) -> Result<Vec<f32>> {
        // WebGPU skips a faulty command in silence, which would leave stale values to be read as the answer.
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let mut scopes = filters.map(|filter| self.device.push_error_scope(filter));
        scopes.reverse();
        let (answer, staging) = (dispatches()?, self.allocate(4 * floats, BufferUsages::MAP_READ));
        self.record(|commands| commands.copy_buffer_to_buffer(&answer, 0, &staging, 0, staging.size()));
        self.queue.submit(self.commands.take().map(wgpu::CommandEncoder::finish));

        let (sender, mapped) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., |outcome| drop(sender.send(outcome)));
        for fault in scopes.map(wgpu::ErrorScopeGuard::pop) {
            fault.await.map_or(Ok(()), |fault| Err(failed(fault)))?;
        }
        // This is where a lost device shows.
        mapped.await.map_err(failed)?.map_err(failed)?;
        let values = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).map_err(failed)?);
        staging.destroy();
        Ok(values)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // The browser would otherwise keep the GPU's memory until it next collects garbage.
        self.device.destroy();
    }
}
