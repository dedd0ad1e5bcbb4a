// Shaders that give each row a workgroup.

const THREADS = 64u;

struct Settings {
  // A row's width, in vectors of four.
  width: u32,
  epsilon: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> x: array<vec4f>;

var<workgroup> partial: array<f32, THREADS>;

// The maximum or the sum of every thread's value.
fn reduce(thread: u32, value: f32, maximum: bool) -> f32 {
  partial[thread] = value;
  for (var stride = THREADS / 2; stride > 0; stride /= 2) {
    workgroupBarrier();
    if thread < stride {
      let other = partial[thread + stride];
      partial[thread] = select(partial[thread] + other, max(partial[thread], other), maximum);
    }
  }
  return workgroupUniformLoad(&partial[0]);
}

@group(0) @binding(2) var<storage, read_write> bytes: array<u32>;
@group(0) @binding(3) var<storage, read_write> steps: array<f32>;

// Rounds a row to steps of a 127th of its largest value.
@compute @workgroup_size(THREADS)
fn round_row(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * settings.width;
  var top = vec4f(1e-19);
  for (var i = thread; i < settings.width; i += THREADS) {
    top = max(top, abs(x[first + i]));
  }
  let size = reduce(thread, max(max(top.x, top.y), max(top.z, top.w)), true) / 127;
  let inverse = 1 / size;
  for (var i = thread; i < settings.width; i += THREADS) {
    bytes[first + i] = pack4xI8(vec4i(round(x[first + i] * inverse)));
  }
  if thread == 0 {
    steps[group.x] = size;
  }
}

@group(0) @binding(2) var<storage> residual: array<vec4f>;
@group(0) @binding(3) var<storage> scale: array<vec4f>;
@group(0) @binding(4) var<storage> shift: array<vec4f>;

// Layer normalisation of `x + residual`, in place.
@compute @workgroup_size(THREADS)
fn add_norm(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * settings.width;
  let count = f32(4 * settings.width);
  var sum = 0f;
  for (var i = thread; i < settings.width; i += THREADS) {
    x[first + i] += residual[first + i];
    sum += dot(x[first + i], vec4f(1));
  }
  let mean = reduce(thread, sum, false) / count;
  var squares = 0f;
  for (var i = thread; i < settings.width; i += THREADS) {
    let centred = x[first + i] - mean;
    squares += dot(centred, centred);
  }
  let inverse = inverseSqrt(reduce(thread, squares, false) / count + settings.epsilon);
  for (var i = thread; i < settings.width; i += THREADS) {
    x[first + i] = (x[first + i] - mean) * inverse * scale[i] + shift[i];
  }
}
