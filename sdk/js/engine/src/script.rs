//! The instance's one JavaScript runtime, and the event loop that takes a call to its end.

use std::cell::RefCell;

use rquickjs::{
    Context, Ctx, Exception, FromJs, Function, Object, Persistent, Promise, Result, Runtime, Value,
    function::Rest,
};

use crate::{
    host::{Text, http},
    modules::{self, Modules},
};

/// Of the stack that `build.rs` asks for. The rest is for the frames that QuickJS does not check.
const STACK_BYTES: usize = 1920 * 1024;

const STUCK: &str = "The script awaits a promise that can never settle, since no timer or request \
    is pending. Call `resolve` or `reject` on every path";

type Kept = Persistent<Value<'static>>;

struct Script {
    context: Context,
    /// The exports of `prelude/main.js`.
    main: Persistent<Object<'static>>,
}

thread_local! {
    static SCRIPT: Script = Script::new().expect("the prelude is valid");
    /// The rejected promises that nothing has handled yet, each with its reason.
    static UNHANDLED: RefCell<Vec<(Kept, Kept)>> = RefCell::default();
}

impl Script {
    fn new() -> Result<Self> {
        let runtime = Runtime::new()?;
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_loader(Modules, Modules);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(track_rejection)));
        let context = Context::full(&runtime)?;
        let main = context.with(|ctx| {
            modules::prelude(&ctx, "main.js").map(|main| Persistent::save(&ctx, main))
        })?;
        Ok(Self { context, main })
    }
}

/// Calls an async function of `prelude/main.js`. An error is worded for the script's author.
pub(crate) fn call<T: for<'js> FromJs<'js>>(
    function: &str,
    arguments: &[&str],
) -> std::result::Result<T, String> {
    SCRIPT.with(|script| {
        script.context.with(|ctx| {
            let main = script.main.clone().restore(&ctx);
            let main = main.map_err(|error| error.to_string())?;
            let result = invoke(&main, function, arguments)
                .and_then(|promise| settle(&ctx, &main, &promise))
                .map_err(|error| describe(&ctx, &error));
            clear(&ctx, &main);
            result
        })
    })
}

fn invoke<'js, T: FromJs<'js>>(module: &Object<'js>, name: &str, arguments: &[&str]) -> Result<T> {
    let function: Function = module.get(name)?;
    function.call((Rest(arguments.to_vec()),))
}

fn settle<'js, T: FromJs<'js>>(
    ctx: &Ctx<'js>,
    main: &Object<'js>,
    promise: &Promise<'js>,
) -> Result<T> {
    loop {
        run_jobs(ctx)?;
        if let Some(value) = promise.result().transpose()? {
            // Otherwise a refused write that was not awaited would pass for a success.
            throw_unhandled(ctx)?;
            return Ok(value);
        }
        if !invoke::<bool>(main, "advance", &[])? {
            throw_unhandled(ctx)?;
            return Err(Exception::throw_message(ctx, STUCK));
        }
    }
}

/// Only for when the call can go no further: until then, the script may yet await the promise.
fn throw_unhandled(ctx: &Ctx<'_>) -> Result<()> {
    match UNHANDLED.take().into_iter().next() {
        Some((_, reason)) => Err(ctx.throw(reason.restore(ctx)?)),
        None => Ok(()),
    }
}

fn run_jobs(ctx: &Ctx<'_>) -> Result<()> {
    match ctx.drain_jobs() {
        Ok(()) => Ok(()),
        Err(error) => Err(ctx.throw(error.into_value(ctx)?)),
    }
}

/// Ends what a call left behind, which must not run with the next call's rights.
fn clear<'js>(ctx: &Ctx<'js>, main: &Object<'js>) {
    while run_jobs(ctx).is_err() {
        ctx.catch();
    }
    if invoke::<()>(main, "forgetPending", &[]).is_err() {
        ctx.catch();
    }
    http::close_all();
    UNHANDLED.take();
}

fn track_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, handled: bool) {
    let promise = Persistent::save(&ctx, promise);
    UNHANDLED.with_borrow_mut(|unhandled| {
        if handled {
            unhandled.retain(|(other, _)| *other != promise);
        } else {
            unhandled.push((promise, Persistent::save(&ctx, reason)));
        }
    });
}

fn describe(ctx: &Ctx<'_>, error: &rquickjs::Error) -> String {
    if !error.is_exception() {
        return error.to_string();
    }
    let thrown = ctx.catch();
    let described = modules::prelude(ctx, "errors.js")
        .and_then(|errors| errors.get::<_, Function>("describe")?.call((thrown,)));
    match described {
        Ok(Text(description)) => description,
        Err(_) => {
            ctx.catch();
            "The script threw a value that cannot be shown. Throw an Error".to_owned()
        }
    }
}
