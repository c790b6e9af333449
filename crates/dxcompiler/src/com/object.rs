//! Reference-counted objects: ours, and pointers to anyone's.

use std::ffi::c_ulong;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Guid, HResult, Out, Result};

const UNKNOWN: Guid = Guid::new(0x00000000_0000_0000_c000_000000000046);
/// The most tables that one class has.
const TABLE_LIMIT: usize = 4;

/// The addresses of methods, in the order of an interface's declaration.
pub type Table = &'static [*const ()];

macro_rules! table {
    ($($method:expr),* $(,)?) => { &[$($method as *const ()),*] };
}

/// Implements [`Class`]. Each row is the ids that one table answers to, and its methods after those of `IUnknown`.
macro_rules! class {
    ($class:ty { $([$($id:expr),+] => [$($method:expr),* $(,)?],)+ } $($rest:item)*) => {
        impl $crate::com::Class for $class {
            const INTERFACES: &[$crate::com::Interface] = &[$($crate::com::Interface {
                ids: &[$($id),+],
                table: table![
                    $crate::com::query_interface::<$class>,
                    $crate::com::add_ref::<$class>,
                    $crate::com::release::<$class>,
                    $($method),*
                ],
            }),+];
            $($rest)*
        }
    };
}

pub struct Interface {
    pub ids: &'static [Guid],
    pub table: Table,
}

pub trait Class: 'static {
    const INTERFACES: &[Interface];

    /// Lets one object refuse an interface of its class.
    fn offers(&self, _id: Guid) -> bool {
        true
    }
}

struct Object<T> {
    faces: [Face<T>; TABLE_LIMIT],
    references: AtomicU32,
    value: T,
}

/// What an interface pointer points at.
#[repr(C)]
struct Face<T> {
    table: *const *const (),
    object: *mut Object<T>,
}

/// The receiver of a method of class `T`. The caller holds a reference for the length of the call.
#[repr(transparent)]
pub struct This<T>(NonNull<Face<T>>);

impl<T> This<T> {
    fn pointer(&self) -> *mut Object<T> {
        // SAFETY: only the tables of `T` hold methods that take a `This<T>`, and only a `Face<T>` names those tables.
        unsafe { self.0.as_ref() }.object
    }

    fn object(&self) -> &Object<T> {
        // SAFETY: the caller's reference keeps the object alive.
        unsafe { &*self.pointer() }
    }
}

impl<T> Deref for This<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object().value
    }
}

pub extern "system" fn query_interface<T: Class>(this: This<T>, id: Option<&Guid>, out: Out<Option<Ref>>) -> HResult {
    super::give(out, || {
        let id = *id.ok_or(HResult::POINTER)?;
        let index = T::INTERFACES.iter().position(|interface| id == UNKNOWN || interface.ids.contains(&id));
        let index = index.filter(|_| this.offers(id)).ok_or(HResult::NO_INTERFACE)?;
        this.object().references.fetch_add(1, Ordering::Relaxed);
        Ok(Ref(NonNull::from(&this.object().faces[index]).cast()))
    })
}

pub extern "system" fn add_ref<T>(this: This<T>) -> c_ulong {
    c_ulong::from(this.object().references.fetch_add(1, Ordering::Relaxed)) + 1
}

pub extern "system" fn release<T>(this: This<T>) -> c_ulong {
    let object = this.pointer();
    let left = this.object().references.fetch_sub(1, Ordering::AcqRel) - 1;
    if left == 0 {
        // SAFETY: `Ref::new` made it from a box, and this was the last reference.
        drop(unsafe { Box::from_raw(object) });
    }
    left.into()
}

/// One reference to an interface of any object, ours or the caller's.
#[repr(transparent)]
pub struct Ref(NonNull<*const *const ()>);

impl Ref {
    /// The first interface of a new object.
    pub fn new<T: Class>(value: T) -> Ref {
        const { assert!(T::INTERFACES.len() <= TABLE_LIMIT) };
        let object = Box::into_raw(Box::<Object<T>>::new_uninit()).cast::<Object<T>>();
        let table =
            |index: usize| T::INTERFACES.get(index).map_or(std::ptr::null(), |interface| interface.table.as_ptr());
        let faces = std::array::from_fn(|index| Face { table: table(index), object });
        // SAFETY: the allocation is new, has the object's size, and is not null.
        unsafe {
            object.write(Object { faces, references: AtomicU32::new(1), value });
            Ref(NonNull::new_unchecked((&raw mut (*object).faces).cast()))
        }
    }

    pub fn query(&self, id: Option<&Guid>) -> Result<Ref> {
        let (id, mut found) = (id.ok_or(HResult::POINTER)?, None);
        // SAFETY: every interface starts with `QueryInterface`.
        let query = unsafe { self.method::<extern "system" fn(Borrowed, &Guid, &mut Option<Ref>) -> HResult>(0) };
        query(self.borrow(), id, &mut found).ok()?;
        found.ok_or(HResult::NO_INTERFACE)
    }

    /// # Safety
    /// The interface must have a method at `index`, of the function pointer type `F`.
    pub unsafe fn method<F: Copy>(&self, index: usize) -> F {
        // SAFETY: an interface pointer points at the address of its table.
        unsafe { self.0.read().add(index).cast::<F>().read() }
    }

    pub fn borrow(&self) -> Borrowed {
        Borrowed(ManuallyDrop::new(Ref(self.0)))
    }

    fn count(&self, index: usize) {
        // SAFETY: it is only called for `AddRef` and `Release`, which every interface has.
        unsafe { self.method::<extern "system" fn(Borrowed) -> c_ulong>(index)(self.borrow()) };
    }
}

impl Clone for Ref {
    fn clone(&self) -> Ref {
        self.count(1);
        Ref(self.0)
    }
}

impl Drop for Ref {
    fn drop(&mut self) {
        self.count(2);
    }
}

/// An interface pointer passed as an argument, which carries no reference.
#[repr(transparent)]
pub struct Borrowed(ManuallyDrop<Ref>);

impl Deref for Borrowed {
    type Target = Ref;

    fn deref(&self) -> &Ref {
        &self.0
    }
}
