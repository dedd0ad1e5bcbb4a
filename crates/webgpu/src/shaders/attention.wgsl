// Self-attention. A workgroup takes QUERIES queries of one head of one window, a thread each.
//
// Keys and values pass through workgroup memory a tile at a time, and the weights are never stored. `backend.rs`
// declares QUERIES, and HEAD, which is a head's width in vectors of four.

const KEYS = 16u;

struct Settings {
  // The width of all heads, in vectors of four.
  width: u32,
  scale: f32,
}

struct Job {
  // The window's rows.
  start: u32,
  end: u32,
  @size(8) first_query: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> jobs: array<Job>;
@group(0) @binding(2) var<storage> qkv: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> context: array<vec4f>;

var<workgroup> keys: array<vec4f, KEYS * HEAD>;
var<workgroup> values: array<vec4f, KEYS * HEAD>;

fn exponential(x: f32) -> f32 {
  let power = max(x, -30) * 1.44269504;
  let f = power - round(power);
  let high = ((1.5353362e-4 * f + 1.3398874e-3) * f + 9.618437e-3) * f + 5.5503324e-2;
  return ldexp(((high * f + 0.24022648) * f + 0.69314718) * f + 1, i32(round(power)));
}

@compute @workgroup_size(QUERIES)
fn attend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let job = jobs[group.x];
  let row = job.first_query + thread;
  let column = group.y * HEAD;
  var query: array<vec4f, HEAD>;
  for (var i = 0u; i < HEAD; i++) {
    query[i] = qkv[min(row, job.end - 1) * 3 * settings.width + column + i];
  }

  var top = -1e30f;
  var total = 0f;
  var sum: array<vec4f, HEAD>;
  // One sweep of the keys for each of those three.
  for (var sweep = 0; sweep < 3; sweep++) {
    for (var first = job.start; first < job.end; first += KEYS) {
      let count = min(KEYS, job.end - first);
      for (var cell = thread; cell < count * HEAD; cell += QUERIES) {
        let key = ((first + cell / HEAD) * 3 + 1) * settings.width + column + cell % HEAD;
        keys[cell] = qkv[key];
        values[cell] = qkv[key + settings.width];
      }
      workgroupBarrier();
      for (var key = 0u; key < count; key++) {
        var logit = 0f;
        for (var i = 0u; i < HEAD; i++) {
          let terms = query[i] * keys[key * HEAD + i];
          logit = logit + terms.x + terms.y + terms.z + terms.w;
        }
        if sweep == 0 {
          top = max(top, logit);
        } else if sweep == 1 {
          total += exponential((logit - top) * settings.scale);
        } else {
          let weight = exponential((logit - top) * settings.scale) * (1 / total);
          for (var i = 0u; i < HEAD; i++) {
            sum[i] += weight * values[key * HEAD + i];
          }
        }
      }
      workgroupBarrier();
    }
  }
  if row < job.end {
    for (var i = 0u; i < HEAD; i++) {
      context[row * settings.width + column + i] = sum[i];
    }
  }
}
