//! Keeps the archive on the device, if the user has chosen so.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::Desk;
use crate::context::Keep;

impl Desk {
    pub fn set_keep(self: &Rc<Self>, keep: Keep) {
        if self.keep.replace(keep) == keep {
            return;
        }
        // What is in memory was either never stored, or has just been erased.
        self.archive.borrow_mut().pages.touch_all();
        self.restoring.set(keep.is_on());
        if keep.is_on() {
            let desk = self.clone();
            spawn_local(async move {
                desk.restore().await.unwrap_or_else(|error| desk.notices.error(error));
                desk.restoring.set(false);
                desk.changed();
            });
        }
        self.changed();
    }

    /// Adds the kept pages that are not open. One that cannot be read stays in the store.
    async fn restore(self: &Rc<Self>) -> Result<(), String> {
        let (keep, mut outcome) = (self.keep.get(), Ok(()));
        for key in keep.keys(&self.prefix).await? {
            let Some(stored) = keep.get(&key).await? else { continue };
            if !self.archive.borrow().pages.has(&key) {
                outcome = outcome.and(self.archive.borrow_mut().restore_page(key, &stored));
                self.changed_soon();
            }
        }
        Ok(outcome?)
    }

    pub(super) fn save(self: &Rc<Self>) {
        if !self.keep.get().is_on() || self.archive.borrow().pages.unsaved.is_empty() || self.saving.replace(true) {
            return;
        }
        let desk = self.clone();
        spawn_local(async move {
            let outcome = desk.write_pages().await;
            desk.saving.set(false);
            if let Err(error) = outcome
                && desk.keep.get().is_on()
            {
                desk.notices.error(format!("{error} Your latest work is not kept. It is still open here: export it."));
            }
            // The archive is as it was, so its revision stays, and it is not filtered anew.
            desk.redraw.emit(());
        });
    }

    async fn write_pages(&self) -> Result<(), String> {
        loop {
            let page = self.archive.borrow_mut().pages.unsaved.pop_first();
            let Some(page) = page else { return Ok(()) };
            let (key, stored) = self.archive.borrow().stored_page(page);
            if let Err(error) = self.keep.get().write(vec![(key, Some(stored))]).await {
                self.archive.borrow_mut().pages.unsaved.insert(page);
                return Err(error);
            }
        }
    }

    /// Whether closing the tab would lose a review.
    pub fn has_unsaved_reviews(&self) -> bool {
        let archive = self.archive.borrow();
        let is_kept = self.keep.get().is_on() && !self.saving.get() && archive.pages.unsaved.is_empty();
        !is_kept && archive.has_unexported_reviews()
    }

    /// Ends this desk's jobs for good, and deletes what it has kept.
    pub async fn discard(self: Rc<Self>) {
        let keep = self.keep.take();
        self.archive.borrow_mut().pages.unsaved.clear();
        self.cancel();
        if keep.is_on() {
            keep.write(vec![(self.prefix.clone(), None)]).await.unwrap_or_else(|error| self.notices.error(error));
        }
    }
}
