// Self-attention. A workgroup takes QUERIES queries of one head of one window, a thread each.
//
// Keys and values pass through workgroup memory a tile at a time. The softmax is rescaled as it goes, so the weights are
// never stored. `backend.rs` declares QUERIES, and HEAD, which is a head's width in vectors of four.

const KEYS = 16u;

struct Settings {
  // The width of all heads, in vectors of four.
  width: u32,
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

@compute @workgroup_size(QUERIES)
fn attend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let job = jobs[group.x];
  let row = job.first_query + thread;
  let column = group.y * HEAD;
  var query: array<vec4f, HEAD>;
  for (var i = 0u; i < HEAD; i++) {
    query[i] = qkv[min(row, job.end - 1) * 3 * settings.width + column + i] * inverseSqrt(f32(4 * HEAD));
  }

  var sum: array<vec4f, HEAD>;
  var top = -1e30f;
  var total = 0f;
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
        logit += dot(query[i], keys[key * HEAD + i]);
      }
      // The floor keeps `exp` within the range that WGSL defines.
      let factors = exp(max(vec2f(top, logit) - max(top, logit), vec2f(-60)));
      top = max(top, logit);
      total = total * factors.x + factors.y;
      for (var i = 0u; i < HEAD; i++) {
        sum[i] = sum[i] * factors.x + values[key * HEAD + i] * factors.y;
      }
    }
    workgroupBarrier();
  }
  if row < job.end {
    for (var i = 0u; i < HEAD; i++) {
      context[row * settings.width + column + i] = sum[i] / total;
    }
  }
}
