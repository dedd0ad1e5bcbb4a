//! A case's images, to zoom and pan by pointer, buttons or keys.

use web_sys::Element;
use yew::prelude::*;

use crate::components::action;
use crate::practice::cases::Image;

const MAX_SCALE: f64 = 16.0;
const ZOOM_STEP: f64 = 1.5;
const PAN_STEP: f64 = 0.1;

/// The shift is from the centre, in widths and heights of the frame.
#[derive(Clone, Copy, PartialEq)]
struct Placing {
    scale: f64,
    shift: [f64; 2],
}

impl Placing {
    const WHOLE: Self = Self { scale: 1.0, shift: [0.0; 2] };

    /// The image cannot leave the frame.
    fn panned(self, by: [f64; 2]) -> Self {
        let reach = (self.scale - 1.0) / 2.0;
        Self { shift: [0, 1].map(|axis| (self.shift[axis] + by[axis]).clamp(-reach, reach)), ..self }
    }

    /// What is at `fixed` stays there.
    fn zoomed(self, factor: f64, fixed: [f64; 2]) -> Self {
        let scale = (self.scale * factor).clamp(1.0, MAX_SCALE);
        let shift = [0, 1].map(|axis| fixed[axis] + (self.shift[axis] - fixed[axis]) * scale / self.scale);
        Self { scale, shift }.panned([0.0; 2])
    }
}

fn position(frame: &NodeRef, event: &MouseEvent) -> [f64; 2] {
    let Some(frame) = frame.cast::<Element>().map(|frame| frame.get_bounding_client_rect()) else { return [0.0; 2] };
    let (x, y) = (f64::from(event.client_x()) - frame.x(), f64::from(event.client_y()) - frame.y());
    [x / frame.width() - 0.5, y / frame.height() - 0.5]
}

#[derive(PartialEq, Properties)]
pub struct ViewerProps {
    /// At least one.
    pub images: Vec<Image>,
}

#[component]
pub fn Viewer(ViewerProps { images }: &ViewerProps) -> Html {
    let (shown, placing, is_inverted) = (use_state_eq(|| 0), use_state_eq(|| Placing::WHOLE), use_state_eq(|| false));
    let (frame, grip) = (use_node_ref(), use_mut_ref(|| None::<(Placing, [f64; 2])>));
    let (now, at) = (*placing, (*shown).min(images.len() - 1));
    let (node, set) = (frame.clone(), placing.setter());
    let onwheel = move |event: WheelEvent| {
        let next = now.zoomed(ZOOM_STEP.powf(-event.delta_y().clamp(-100.0, 100.0) / 200.0), position(&node, &event));
        // Once the image is whole, the wheel scrolls the page again.
        if now.scale > 1.0 || next != now {
            event.prevent_default();
        }
        set.set(next);
    };
    let (node, held) = (frame.clone(), grip.clone());
    let onpointerdown = move |event: PointerEvent| {
        *held.borrow_mut() = Some((now, position(&node, &event)));
        node.cast::<Element>().and_then(|frame| frame.set_pointer_capture(event.pointer_id()).ok());
    };
    let (node, held, set) = (frame.clone(), grip.clone(), placing.setter());
    let onpointermove = move |event: PointerEvent| {
        if let Some((start, from)) = held.borrow().filter(|_| event.buttons() != 0) {
            let to = position(&node, &event);
            set.set(start.panned([to[0] - from[0], to[1] - from[1]]));
        }
    };
    let set = placing.setter();
    let onkeydown = move |event: KeyboardEvent| {
        set.set(match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() => return,
            "+" | "=" => now.zoomed(ZOOM_STEP, [0.0; 2]),
            "-" => now.zoomed(1.0 / ZOOM_STEP, [0.0; 2]),
            "0" => Placing::WHOLE,
            "ArrowLeft" => now.panned([PAN_STEP, 0.0]),
            "ArrowRight" => now.panned([-PAN_STEP, 0.0]),
            "ArrowUp" => now.panned([0.0, PAN_STEP]),
            "ArrowDown" => now.panned([0.0, -PAN_STEP]),
            _ => return,
        });
        event.prevent_default();
    };
    let place = |next: Placing| action(&placing, move |placing| placing.set(next));
    let show = |index| {
        action(&(shown.setter(), placing.setter()), move |(shown, placing)| {
            shown.set(index);
            placing.set(Placing::WHOLE);
        })
    };
    let Placing { scale, shift: [x, y] } = now;
    html! {
        <div class="viewer stack">
            <div
                ref={frame}
                class={classes!("frame", (scale > 1.0).then_some("zoomed"), is_inverted.then_some("inverted"))}
                tabindex="0"
                role="group"
                aria-label="Image. Plus and minus zoom, and the arrows pan."
                {onwheel}
                {onpointerdown}
                {onpointermove}
                onpointerup={move |_| *grip.borrow_mut() = None}
                {onkeydown}
            >
                <img
                    src={images[at].0.clone()}
                    alt={format!("Image {} of the case", at + 1)}
                    draggable="false"
                    style={format!("translate: {:.2}% {:.2}%; scale: {scale:.3}", 100.0 * x, 100.0 * y)}
                />
            </div>
            <div class="row no-print">
                <button onclick={place(now.zoomed(ZOOM_STEP, [0.0; 2]))}>{ "Zoom in" }</button>
                <button onclick={place(now.zoomed(1.0 / ZOOM_STEP, [0.0; 2]))}>{ "Zoom out" }</button>
                <button onclick={place(Placing::WHOLE)}>{ "Fit" }</button>
                <button aria-pressed={is_inverted.to_string()} onclick={action(&is_inverted, |is| is.set(!**is))}>{ "Invert" }</button>
                <span class="muted grow">{ format!("{:.0}%", 100.0 * scale) }</span>
                if images.len() > 1 {
                    <div class="switch" role="group" aria-label="Images">
                        for index in 0..images.len() {
                            <button aria-pressed={(index == at).to_string()} onclick={show(index)}>{ format!("Image {}", index + 1) }</button>
                        }
                    </div>
                }
            </div>
        </div>
    }
}
