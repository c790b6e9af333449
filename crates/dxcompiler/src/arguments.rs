//! `IDxcCompilerArgs`, and the forms in which methods take arguments.

use std::sync::Mutex;

use crate::com::*;

/// `DxcDefine`
#[repr(C)]
pub struct Define {
    name: WideText,
    value: WideText,
}

/// # Safety
/// `count` must be the length that the caller gave with `words`.
pub unsafe fn words(words: &Array<WideText>, count: u32) -> Result<Vec<String>> {
    // SAFETY: as above.
    Ok(unsafe { words.get(count as usize) }?.iter().filter_map(WideText::get).collect())
}

/// # Safety
/// `count` must be the length that the caller gave with `defines`.
unsafe fn define_words(defines: &Array<Define>, count: u32) -> Result<Vec<String>> {
    let pair = |define: &Define| {
        let value = define.value.get().map(|value| format!("={value}"));
        Some(["-D".to_owned(), define.name.get()? + &value.unwrap_or_default()])
    };
    // SAFETY: as above.
    Ok(unsafe { defines.get(count as usize) }?.iter().filter_map(pair).flatten().collect())
}

/// What the older interfaces take as separate parameters.
pub struct Separate {
    pub name: Option<String>,
    pub entry: Option<String>,
    pub profile: Option<String>,
    pub words: (Array<WideText>, u32),
    pub defines: (Array<Define>, u32),
}

impl Separate {
    /// The parameters come last, so that they override the same flags among the words.
    pub fn to_words(&self) -> Result<Vec<String>> {
        // SAFETY: each array is paired with its length.
        let mut all =
            unsafe { [words(&self.words.0, self.words.1)?, define_words(&self.defines.0, self.defines.1)?] }.concat();
        for (flag, value) in [(Some("-E"), &self.entry), (Some("-T"), &self.profile), (None, &self.name)] {
            if let Some(value) = value.as_ref().filter(|value| !value.is_empty()) {
                all.extend(flag.map(str::to_owned).into_iter().chain([value.clone()]));
            }
        }
        Ok(all)
    }
}

#[derive(Default)]
pub struct List(Mutex<Words>);

#[derive(Default)]
struct Words {
    texts: Vec<Vec<WideChar>>,
    pointers: Vec<*const WideChar>,
}

class!(List { [Guid::new(0x73effe2a_70dc_45f8_9690_eff64c02429d)] => [get, count, add, add_utf8, add_defines], });

impl List {
    pub fn extend(&self, words: Vec<String>) {
        let list = &mut *lock(&self.0);
        for text in words.iter().map(|word| to_wide(word)) {
            list.pointers.push(text.as_ptr());
            list.texts.push(text);
        }
    }
}

extern "system" fn get(this: This<List>) -> *const *const WideChar {
    lock(&this.0).pointers.as_ptr()
}

extern "system" fn count(this: This<List>) -> u32 {
    lock(&this.0).pointers.len() as u32
}

extern "system" fn add(this: This<List>, array: Array<WideText>, count: u32) -> HResult {
    // SAFETY: the two arguments belong together.
    guard(|| unsafe { words(&array, count) }.map(|words| this.extend(words)))
}

extern "system" fn add_utf8(this: This<List>, array: Array<Text>, count: u32) -> HResult {
    // SAFETY: the two arguments belong together.
    let texts = unsafe { array.get(count as usize) };
    guard(|| texts.map(|texts| this.extend(texts.iter().filter_map(Text::get).map(str::to_owned).collect())))
}

extern "system" fn add_defines(this: This<List>, array: Array<Define>, count: u32) -> HResult {
    // SAFETY: the two arguments belong together.
    guard(|| unsafe { define_words(&array, count) }.map(|words| this.extend(words)))
}
