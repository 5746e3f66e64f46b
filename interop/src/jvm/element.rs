//! The elements that can cross.

use std::sync::Arc;

use jni::{
    Env, JValue,
    errors::Result as Jni,
    jni_str,
    objects::{JByteArray, JLongArray, JObject, JObjectArray, JString},
    refs::Global,
};
use rs_impl::prelude::*;

/// A type whose values can cross to Java and back, as one of these:
///
/// | [`Wire`] | to Java as | from Java as |
/// |---|---|---|
/// | `i64`, `i32` | `Long`, `Integer` | `Long`, `Integer`, `Short` or `Byte`, if it fits |
/// | `String` | `String` | `String` |
/// | `Bytes` | `byte[]` | `byte[]` or `ByteBuffer`, copied |
/// | [`JavaObject`] | the same object | any object |
///
/// An element that cannot be converted fails its stream, behind those before it.
///
/// ```
/// use rs_impl::Error;
///
/// struct Port(u16);
///
/// impl rs_interop::jvm::JavaElement for Port {
///     type Wire = i32;
///
///     fn into_wire(self) -> Result<i32, Error> {
///         Ok(self.0.into())
///     }
///
///     fn from_wire(number: i32) -> Result<Self, Error> {
///         number.try_into().map(Self).map_err(Error::new)
///     }
/// }
/// ```
pub trait JavaElement: Sized + Send + 'static {
    /// What it crosses as.
    type Wire: Wire;

    /// On the way to Java.
    fn into_wire(self) -> Result<Self::Wire, Error>;

    /// On the way from Java.
    fn from_wire(wire: Self::Wire) -> Result<Self, Error>;
}

/// One of the types that cross as they are. [`JavaElement`] lists them.
pub trait Wire: Carried {}

/// In the order of the Java enum `Wire`.
#[derive(Debug)]
pub enum Kind {
    Long,
    Integer,
    String,
    Bytes,
    Object,
}

/// A batch as a Java array. Java has checked the class and the range of each element.
pub trait Carried: Sized + Send + 'static {
    const KIND: Kind;

    fn write<'local>(env: &mut Env<'local>, batch: Vec<Self>) -> Jni<JObject<'local>>;

    /// The first `count` elements of `array`.
    fn read(env: &mut Env<'_>, array: &JObject<'_>, count: usize) -> Jni<Vec<Self>>;
}

/// The argument that tells a Java class how `T` crosses.
pub fn kind<T: JavaElement>() -> JValue<'static> {
    JValue::Int(T::Wire::KIND as i32)
}

/// A reference to any Java object, which keeps it from being collected. Clones share it.
#[derive(Clone, Debug)]
pub struct JavaObject(Arc<Global<JObject<'static>>>);

impl JavaObject {
    /// Refers to `object`.
    ///
    /// # Errors
    ///
    /// If it is null, or the JVM is out of memory.
    pub fn new(env: &Env<'_>, object: &JObject<'_>) -> Jni<Self> {
        if object.is_null() {
            return Err(jni::errors::Error::NullPtr("a `JavaObject`"));
        }
        Ok(Self(Arc::new(env.new_global_ref(object)?)))
    }
}

impl AsRef<JObject<'static>> for JavaObject {
    fn as_ref(&self) -> &JObject<'static> {
        self.0.as_obj()
    }
}

macro_rules! wire {
    ($($type:ty),*) => {$(
        impl Wire for $type {}

        impl JavaElement for $type {
            type Wire = Self;

            fn into_wire(self) -> Result<Self, Error> {
                Ok(self)
            }

            fn from_wire(wire: Self) -> Result<Self, Error> {
                Ok(wire)
            }
        }
    )*};
}

wire!(i64, i32, String, Bytes, JavaObject);

macro_rules! integer {
    ($($type:ty: $kind:ident),*) => {$(
        impl Carried for $type {
            const KIND: Kind = Kind::$kind;

            fn write<'local>(env: &mut Env<'local>, batch: Vec<Self>) -> Jni<JObject<'local>> {
                let array = env.new_long_array(batch.len())?;
                array.set_region(env, 0, &Vec::from_iter(batch.into_iter().map(i64::from)))?;
                Ok(array.into())
            }

            fn read(env: &mut Env<'_>, array: &JObject<'_>, count: usize) -> Jni<Vec<Self>> {
                let mut numbers = vec![0; count];
                env.as_cast::<JLongArray<'_>>(array)?.get_region(env, 0, &mut numbers)?;
                Ok(numbers.into_iter().map(|it| it as Self).collect())
            }
        }
    )*};
}

integer!(i64: Long, i32: Integer);

macro_rules! object {
    ($type:ty: $kind:ident, |$env:ident, $item:ident| $write:expr, |$object:ident| $read:expr) => {
        impl Carried for $type {
            const KIND: Kind = Kind::$kind;

            fn write<'local>($env: &mut Env<'local>, batch: Vec<Self>) -> Jni<JObject<'local>> {
                let array = $env.new_object_array(
                    batch.len() as i32,
                    jni_str!("java/lang/Object"),
                    JObject::null(),
                )?;
                for (index, $item) in batch.into_iter().enumerate() {
                    let object: JObject<'_> = $write.into();
                    array.set_element($env, index, &object)?;
                    $env.delete_local_ref(object);
                }
                Ok(array.into())
            }

            fn read($env: &mut Env<'_>, array: &JObject<'_>, count: usize) -> Jni<Vec<Self>> {
                let array = $env.as_cast::<JObjectArray<'_>>(array)?;
                let read = |index| {
                    let $object = array.get_element($env, index)?;
                    let item = $read;
                    $env.delete_local_ref($object);
                    Ok(item)
                };
                (0..count).map(read).collect()
            }
        }
    };
}

object!(String: String, |env, text| env.new_string(text)?, |object| env.as_cast::<JString<'_>>(&object)?.try_to_string(env)?);
object!(Bytes: Bytes, |env, bytes| env.byte_array_from_slice(&bytes)?, |object| env.convert_byte_array(env.as_cast::<JByteArray<'_>>(&object)?)?.into());
object!(JavaObject: Object, |env, it| env.new_local_ref(it.as_ref())?, |object| JavaObject::new(env, &object)?);
