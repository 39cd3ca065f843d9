//! The standard allocator, with the memory grown in steps.
//!
//! By itself it grows by as little as 64 KiB, and each growth of a large memory costs V8 a full garbage collection.
//! That was half the time of a first load.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE_BYTES: usize = 64 << 10;
/// Below this, growing is cheap, and a small model stays small.
const FIRST_STEP_AT: usize = 8 << 20;
/// The memory doubles up to this size, and then grows by a tenth. Pages that are never touched take no real memory.
const DOUBLING_UNTIL: usize = 48 << 20;

#[global_allocator]
static HEAP: SteppedHeap = SteppedHeap;

struct SteppedHeap;

fn stepping(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() > pages {
        take_step(pages.saturating_mul(PAGE_BYTES));
    }
    block
}

/// Has the allocator grow the memory for a block, which it then keeps as free room. If it cannot, nothing is lost.
#[cold]
fn take_step(size: usize) {
    let step = (size / 10).max(size.min(DOUBLING_UNTIL.saturating_sub(size)));
    let (Ok(layout), FIRST_STEP_AT..) = (Layout::array::<u8>(step), size) else { return };
    // SAFETY: the layout is not empty, and a block that is given is freed at once with the same layout.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}

// SAFETY: each method hands its arguments to the same method of `System`, and gives back what that gives.
unsafe impl GlobalAlloc for SteppedHeap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        stepping(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        stepping(|| unsafe { System.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
