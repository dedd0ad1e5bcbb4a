// A linear layer on bytes, with its scales, bias and activation.
//
// A workgroup takes 64 rows × 64 outputs, 32 inputs at a time, through workgroup memory. A thread sums 4 × 4 of them.

requires packed_4x8_integer_dot_product;

const TILE = 64u;
const SIDE = 16u;

struct Settings {
  rows: u32,
  // The inputs of a row, in vectors of sixteen bytes.
  depth: u32,
  outputs: u32,
  gelu: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> bytes: array<vec4u>;
@group(0) @binding(2) var<storage> steps: array<f32>;
@group(0) @binding(3) var<storage> weights: array<vec4u>;
@group(0) @binding(4) var<storage> scales: array<f32>;
@group(0) @binding(5) var<storage> bias: array<f32>;
@group(0) @binding(6) var<storage, read_write> y: array<f32>;

// Two vectors for each row of the tile, and two for each output.
var<workgroup> left: array<array<vec4u, TILE>, 2>;
var<workgroup> right: array<array<vec4u, TILE>, 2>;

fn dot16(a: vec4u, b: vec4u) -> i32 {
  return dot4I8Packed(a.x, b.x) + dot4I8Packed(a.y, b.y) + dot4I8Packed(a.z, b.z) + dot4I8Packed(a.w, b.w);
}

fn times(a: vec4u, b: array<vec4u, 4>) -> vec4i {
  return vec4i(dot16(a, b[0]), dot16(a, b[1]), dot16(a, b[2]), dot16(a, b[3]));
}

fn gelu(x: f32) -> f32 {
  let size = min(abs(x), 8);
  let z = size * 0.70710678;
  var root = (((4.30638e-5 * z + 2.765672e-4) * z + 1.520143e-4) * z + 9.270527e-3) * z + 4.228201e-2;
  root = (root * z + 7.052308e-2) * z + 1;
  for (var i = 0; i < 4; i++) {
    root *= root;
  }
  return max(x, 0) - 0.5 * size / root;
}

fn store(row: u32, first_output: u32, sums: vec4i) {
  for (var i = 0u; i < 4; i++) {
    let output = first_output + i * SIDE;
    if row < settings.rows && output < settings.outputs {
      var value = f32(sums[i]) * (steps[row] * scales[output]) + bias[output];
      if settings.gelu != 0 {
        value = gelu(value);
      }
      y[row * settings.outputs + output] = value;
    }
  }
}

@compute @workgroup_size(SIDE, SIDE)
fn product(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) place: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let corner = group.xy * TILE;
  // Each thread fetches one vector. Past an edge it fetches the last row again, and those sums are never stored.
  let line = thread / 2 % TILE;
  let half = thread % 2;
  var sums: array<vec4i, 4>;
  for (var k = 0u; k < settings.depth; k += 2) {
    if thread < 2 * TILE {
      left[half][line] = bytes[min(corner.y + line, settings.rows - 1) * settings.depth + k + half];
    } else {
      right[half][line] = weights[min(corner.x + line, settings.outputs - 1) * settings.depth + k + half];
    }
    workgroupBarrier();
    for (var h = 0u; h < 2; h++) {
      let x = place.x;
      let columns = array(right[h][x], right[h][x + SIDE], right[h][x + 2 * SIDE], right[h][x + 3 * SIDE]);
      sums[0] += times(left[h][place.y], columns);
      sums[1] += times(left[h][place.y + SIDE], columns);
      sums[2] += times(left[h][place.y + 2 * SIDE], columns);
      sums[3] += times(left[h][place.y + 3 * SIDE], columns);
    }
    workgroupBarrier();
  }
  let first = corner + place.xy;
  store(first.y, first.x, sums[0]);
  store(first.y + SIDE, first.x, sums[1]);
  store(first.y + 2 * SIDE, first.x, sums[2]);
  store(first.y + 3 * SIDE, first.x, sums[3]);
}
