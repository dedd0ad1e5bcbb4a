// Shaders that give each row a workgroup.

const THREADS = 64u;

struct Settings {
  // A row's width, in vectors of four.
  width: u32,
  // The number of steps to round to, or the epsilon to normalise with.
  amount: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> x: array<vec4f>;

@group(0) @binding(2) var<storage, read_write> bytes: array<u32>;
@group(0) @binding(3) var<storage, read_write> steps: array<f32>;

var<workgroup> tops: array<f32, THREADS>;

// Rounds a row to steps of a 127th of its largest value.
@compute @workgroup_size(THREADS)
fn round_row(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * settings.width;
  var top = vec4f(1e-19);
  for (var i = thread; i < settings.width; i += THREADS) {
    top = max(top, abs(x[first + i]));
  }
  tops[thread] = max(max(top.x, top.y), max(top.z, top.w));
  for (var stride = THREADS / 2; stride > 0; stride /= 2) {
    workgroupBarrier();
    if thread < stride {
      tops[thread] = max(tops[thread], tops[thread + stride]);
    }
  }
  let size = workgroupUniformLoad(&tops[0]) / settings.amount;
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

var<workgroup> lanes: array<vec4f, 4>;

// The mean of a row of `x + residual - centre`, or of its squares, summed in sixteen lanes.
fn average(thread: u32, first: u32, centre: f32, squared: bool) -> f32 {
  if thread < 4 {
    var sum = vec4f();
    for (var i = first + thread; i < first + settings.width; i += 4) {
      let value = x[i] + residual[i] - centre;
      sum += select(value, value * value, squared);
    }
    lanes[thread] = sum;
  }
  var total = 0f;
  let sums = workgroupUniformLoad(&lanes);
  for (var i = 0; i < 4; i++) {
    total = total + sums[i].x + sums[i].y + sums[i].z + sums[i].w;
  }
  return total / f32(4 * settings.width);
}

// Layer normalisation of `x + residual`, in place.
@compute @workgroup_size(THREADS)
fn add_norm(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = group.x * settings.width;
  let mean = average(thread, first, 0, false);
  let inverse = 1 / sqrt(average(thread, first, mean, true) + settings.amount);
  storageBarrier();
  for (var i = thread; i < settings.width; i += THREADS) {
    x[first + i] = (x[first + i] + residual[first + i] - mean) * inverse * scale[i] + shift[i];
  }
}
