//! The module `engine:host`, which only the prelude can import. `prelude/host.d.ts` has its types.

mod capabilities;
pub(crate) mod http;
mod web;

use rquickjs::{
    Ctx, Exception, FromJs, IntoJs, Object, Result, TypedArray, Value,
    function::Func,
    module::{Declarations, Exports, ModuleDef},
};

use crate::{bindings::agent::plugin::types::Error, modules};

pub(crate) struct Host;

impl ModuleDef for Host {
    fn declare(declarations: &Declarations<'_>) -> Result<()> {
        declarations.declare("default").map(drop)
    }

    fn evaluate<'js>(ctx: &Ctx<'js>, exports: &Exports<'js>) -> Result<()> {
        let host = Object::new(ctx.clone())?;
        let load = |ctx: Ctx<'js>, file: String| modules::prelude(&ctx, &file);
        host.set("load", Func::from(load))?;
        let find_import = |Text(word)| modules::find_import(&word);
        host.set("findImport", Func::from(find_import))?;
        let source_line = |Text(file), line| modules::source_line(&file, line);
        host.set("sourceLine", Func::from(source_line))?;
        capabilities::define(&host)?;
        http::define(&host)?;
        web::define(&host)?;
        exports.export("default", host).map(drop)
    }
}

/// A string, with U+FFFD for any half of a surrogate pair, as `slice` can leave.
pub(crate) struct Text(pub(crate) String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let bytes = rquickjs::String::from_js(ctx, value)?.to_cstring()?;
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            // A half comes as three invalid bytes, of which this is the first.
            if chunk.invalid() == [0xED] {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(Self(text))
    }
}

/// A `Uint8Array`. From a script it can also be a string, which stands for its UTF-8.
pub(crate) struct Bytes(pub(crate) Vec<u8>);

impl<'js> FromJs<'js> for Bytes {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        if value.is_string() {
            return Text::from_js(ctx, value).map(|Text(text)| Self(text.into_bytes()));
        }
        let array = TypedArray::<u8>::from_js(ctx, value)?;
        // SAFETY: no script runs before the copy is made, so none can change or free the buffer.
        let bytes = unsafe { array.as_bytes() };
        Ok(Self(bytes.unwrap_or_default().to_vec()))
    }
}

impl<'js> IntoJs<'js> for Bytes {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        TypedArray::<u8>::new_copy(ctx.clone(), self.0).map(TypedArray::into_value)
    }
}

/// What the host answered. Its error is thrown, with a `code` that scripts can test.
struct Answer<T>(std::result::Result<T, Error>);

impl<'js, T: IntoJs<'js>> IntoJs<'js> for Answer<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (code, message) = match self.0 {
            Ok(value) => return value.into_js(ctx),
            Err(Error::Refused(why)) => ("refused", why),
            Err(Error::TooLarge(why)) => ("too-large", why),
            Err(Error::Failed(why)) => ("failed", why),
        };
        let exception = Exception::from_message(ctx.clone(), &message)?;
        exception.set("code", code)?;
        Err(exception.throw())
    }
}

/// Sets functions on an object, each under its name.
macro_rules! functions {
    ($object:expr, { $($name:literal: $function:expr),* $(,)? }) => {{
        $($object.set($name, rquickjs::function::Func::from($function))?;)*
        Ok(())
    }};
}
use functions;
