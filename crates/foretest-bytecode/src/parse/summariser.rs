//! Walks a class's declarations, and gives each to the fingerprints of those who can see it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foretest_core::{Fingerprint, Fingerprinter};
use rustc_hash::FxHashMap;

use super::attributes::Declared;
use super::class_file::{ClassFile, Constant, Member, MemberName, find};
use super::code::Code;
use super::digest::Digest;
use super::nesting::Nesting;
use super::reader::Parsed;
use crate::names;
use crate::summary::{
    Action, CONSTRUCTOR, ClassSummary, Field, INITIALISER, Method, Reference, Role, SwitchSlot, Text, flags,
};

/// Spring calls these with no annotation on them.
const FOUND_BY_NAME: [&str; 3] = [CONSTRUCTOR, "close", "shutdown"];

/// A method with only these has no effect on the other tests of its class, beyond what it does when it runs.
const MARK_PLAIN_TESTS: [&str; 6] = [
    "org/junit/Test",
    "org/junit/jupiter/api/Test",
    "org/junit/jupiter/api/DisplayName",
    "org/junit/jupiter/params/ParameterizedTest",
    "org/junit/jupiter/params/provider/CsvSource",
    "org/junit/jupiter/params/provider/ValueSource",
];

pub(super) struct Summariser<'a> {
    file: &'a ClassFile<'a>,
    summary: ClassSummary,
    texts: FxHashMap<Cow<'a, str>, Text>,
    referenced: BTreeSet<&'a str>,
    members: Digest<'a>,
    annotated: Digest<'a>,
    file_only: Digest<'a>,
    /// The parts of the API and the constants. They are sorted in the end, as order means nothing.
    api: Vec<Fingerprint>,
    constants: Vec<Fingerprint>,
}

impl<'a> Summariser<'a> {
    pub(super) fn summarise(file: &'a ClassFile<'a>, bytes: &[u8]) -> Parsed<ClassSummary> {
        let mut summariser = Self {
            file,
            summary: ClassSummary::default(),
            texts: FxHashMap::default(),
            referenced: BTreeSet::new(),
            members: Digest::new(file),
            annotated: Digest::new(file),
            file_only: Digest::new(file),
            api: Vec::new(),
            constants: Vec::new(),
        };
        summariser.add_header(bytes)?;
        // Reflection gives fields in their written order, and serialisers show it.
        file.fields.iter().try_for_each(|field| summariser.add_field(field))?;
        summariser.add_methods()?;
        summariser.finish()
    }

    fn add_header(&mut self, bytes: &[u8]) -> Parsed<()> {
        let file = self.file;
        let nesting = Nesting::read(file)?;
        let mut header = Digest::new(file);
        header.number(file.flags);
        header.number(nesting.flags);
        header.class(file.pool.class(file.this)?);
        for &supertype in &file.supertypes {
            let supertype = file.pool.class(supertype)?;
            header.class(supertype);
            header.check_size()?;
            self.summary.supertypes.push(supertype.to_owned());
        }
        for &(member, member_flags) in &nesting.members {
            header.number(member_flags);
            header.class(member);
            header.check_size()?;
        }
        if file.flags & flags::MODULE != 0 {
            header.bytes(bytes);
        }
        let declared = Declared::read(file, &file.attributes)?;
        self.declare(&header, &declared, true)?;
        self.declare_annotated(&header, &declared);
        self.summary.header = self.annotated.fingerprint();
        self.summary.class_annotations =
            declared.visible.annotation_types.iter().map(|&name| self.intern(name)).collect();

        let source_file = find(&file.attributes, "SourceFile").map(|mut name| file.pool.text(name.u16()?));
        self.summary.source_file = source_file.transpose()?.map(str::to_owned);
        self.summary.name = file.pool.class(file.this)?.to_owned();
        self.summary.version = file.version;
        self.summary.flags = file.flags;
        self.summary.nested_flags = nesting.flags;
        self.summary.outer = nesting.outer.map(str::to_owned);
        self.summary.numbered_classes = nesting.numbered.into_iter().map(str::to_owned).collect();
        Ok(())
    }

    fn add_field(&mut self, field: &Member<'a>) -> Parsed<()> {
        let file = self.file;
        let (name, descriptor) = (file.pool.text(field.name)?, file.pool.text(field.descriptor)?);
        let mut head = self.head(field)?;
        let declared = Declared::read(file, &field.attributes)?;
        let is_exported = is_exported(field.flags);
        self.declare(&head, &declared, is_exported)?;
        let inherits = self.summary.supertypes != ["java/lang/Object"];
        if field.flags & flags::ENUM != 0 {
            self.api.push(Fingerprint::of(format!("{name} at {}", self.summary.fields.len())));
        } else if field.flags & flags::PRIVATE != 0 && field.flags & flags::SYNTHETIC == 0 && inherits {
            // It may hide an inherited field from a subclass.
            self.api.push(Fingerprint::of(name));
        }

        let mut constant = None;
        if let Some(mut value) = find(&field.attributes, "ConstantValue") {
            head.constant(value.u16()?)?;
            self.members.include(&head);
            constant = Some(head.fingerprint());
            self.constants.extend(constant.filter(|_| is_exported));
        }
        if declared.is_annotated() {
            self.declare_annotated(&head, &declared);
        }
        let descriptor = self.intern(descriptor);
        self.summary.fields.push(Field { name: name.to_owned(), descriptor, flags: field.flags, constant });
        Ok(())
    }

    fn add_methods(&mut self) -> Parsed<()> {
        let file = self.file;
        let mut reflected = Vec::new();
        for method in &file.methods {
            let (name, descriptor) = (file.pool.text(method.name)?, file.pool.text(method.descriptor)?);
            let key = format!("{name}{descriptor}");
            let declared = Declared::read(file, &method.attributes)?;
            let is_named = Role::of(&key, method.flags) == Role::Named;
            let is_reflected = is_named && key != INITIALISER && name != "$deserializeLambda$";
            if is_reflected {
                self.file_only.include(&self.head(method)?);
            }
            self.add_method(method, key, &declared)?;
            if is_reflected {
                // HotSpot keeps the order of constructors, and `getConstructors()[0]` relies on it.
                let overload = if name == CONSTRUCTOR { "" } else { descriptor };
                reflected.push(((name, names::without_numbers(overload)), method, declared));
            }
        }
        reflected.sort_by(|left, right| left.0.cmp(&right.0));
        let methods: Vec<_> =
            reflected.iter().map(|((name, _), method, declared)| (*name, *method, declared)).collect();
        self.summary.beside_tests = self.beside_tests(&methods)?;
        for (_, method, declared) in &reflected {
            self.declare(&self.head(method)?, declared, is_exported(method.flags))?;
        }
        self.add_annotated_methods(&methods)?;
        self.summary.methods.sort_by(|left, right| left.key.cmp(&right.key));
        Ok(())
    }

    /// Call it while `members` holds just the header and the fields.
    fn beside_tests(&self, methods: &[(&'a str, &Member<'a>, &Declared<'a>)]) -> Parsed<Fingerprint> {
        let mut hash = Fingerprinter::default();
        hash.add_number(self.members.fingerprint().0);
        for &(name, method, declared) in methods {
            let annotations = &declared.visible.annotation_types;
            let is_test =
                !annotations.is_empty() && annotations.iter().all(|name| MARK_PLAIN_TESTS.contains(name));
            let is_helper =
                !declared.is_annotated() && method.flags & flags::PRIVATE != 0 && name != CONSTRUCTOR;
            if !is_test && !is_helper {
                for part in [&self.head(method)?, &declared.visible, &declared.parameter_names] {
                    hash.add_number(part.fingerprint().0);
                }
            }
        }
        Ok(hash.finish())
    }

    /// Frameworks look a method up again by its name, so the overloads of one that counts count too.
    fn add_annotated_methods(&mut self, methods: &[(&'a str, &Member<'a>, &Declared<'a>)]) -> Parsed<()> {
        let mut names = BTreeSet::from(FOUND_BY_NAME);
        let (mut annotations, mut modifiers) = (BTreeSet::new(), BTreeSet::new());
        for &(name, method, declared) in methods {
            if declared.is_annotated() || method.flags & flags::BRIDGE != 0 {
                names.insert(name);
            }
            annotations.extend(declared.visible.annotation_types.iter().copied());
            if name != CONSTRUCTOR && method.flags & (flags::PRIVATE | flags::STATIC) == 0 {
                modifiers.insert(method.flags & flags::PUBLIC);
            }
        }
        for &(_, method, declared) in methods.iter().filter(|(name, ..)| names.contains(name)) {
            self.declare_annotated(&self.head(method)?, declared);
        }
        // An annotation on the class gets it a proxy only if there is some method to advise.
        self.annotated.number(modifiers.last().map_or(-1, |&is_public| i32::from(is_public)));
        self.summary.method_annotations = Fingerprint::of(Vec::from_iter(annotations).join(";"));
        Ok(())
    }

    fn declare_annotated(&mut self, head: &Digest<'a>, declared: &Declared<'a>) {
        for part in [head, &declared.visible, &declared.parameter_names] {
            self.annotated.include(part);
        }
    }

    fn add_method(&mut self, method: &Member<'a>, key: String, declared: &Declared<'a>) -> Parsed<()> {
        let file = self.file;
        let role = Role::of(&key, method.flags);
        let descriptor = file.pool.text(method.descriptor)?;
        let mut content = Digest::new(file);
        content.number(method.flags);
        if role == Role::Accessor {
            // An accessing constructor borrows any anonymous class to tell itself from the real one.
            content.bytes(&*names::without_numbers(descriptor));
        } else {
            content.signature(descriptor);
        }
        content.include(&declared.visible);

        let parts = [content.fingerprint(), declared.parameter_names.fingerprint()];
        let declaration = Fingerprinter::default().add_number(parts[0].0).add_number(parts[1].0).finish();
        let mut instructions = 0;
        if let Some(code) = find(&method.attributes, "Code") {
            let code = Code::read(code, &file.pool)?;
            code.add_to(&mut content)?;
            instructions = code.instructions.len() as u32;
            if role == Role::Named {
                for name in code.parameter_names()? {
                    self.file_only.bytes(name);
                    self.file_only.check_size()?;
                }
            }
            if key == INITIALISER {
                for (map, slot, constant) in code.switch_slots() {
                    let slot = SwitchSlot { map: self.intern(map), slot, constant: self.intern(constant) };
                    self.summary.switch_slots.push(slot);
                }
            }
        }
        let references: BTreeSet<_> =
            content.actions.iter().filter_map(|&(action, member)| self.reference(action, member)).collect();
        self.summary.methods.push(Method {
            key,
            flags: method.flags,
            content: content.finish(),
            declaration,
            instructions,
            references: references.into_iter().collect(),
        });
        Ok(())
    }

    fn reference(&mut self, action: Action, member: MemberName<'a>) -> Option<Reference> {
        // No project can declare a class of these packages, and most references lead there.
        let class = names::element_class(member.class)?;
        if class.starts_with("java/") && action != Action::CallVirtual {
            return None;
        }
        let class = self.intern(class);
        let member = match action {
            Action::Name | Action::Create => class,
            Action::Read | Action::Write => self.intern(member.name),
            _ => self.intern(format!("{}{}", member.name, member.descriptor)),
        };
        Some(Reference { action, class, member })
    }

    /// A member's modifiers, name and type.
    fn head(&self, member: &Member<'a>) -> Parsed<Digest<'a>> {
        let mut head = Digest::new(self.file);
        head.number(member.flags);
        head.bytes(self.file.pool.bytes(member.name)?);
        head.signature(self.file.pool.text(member.descriptor)?);
        Ok(head)
    }

    fn declare(&mut self, head: &Digest<'a>, declared: &Declared<'a>, is_exported: bool) -> Parsed<()> {
        for part in [head, &declared.visible, &declared.parameter_names] {
            self.members.include(part);
        }
        self.file_only.include(&declared.invisible);
        if is_exported {
            let mut api = Digest::new(self.file);
            for part in [head, &declared.visible, &declared.invisible] {
                api.include(part);
            }
            self.api.push(api.fingerprint());
        }
        self.members.check_size().and(self.file_only.check_size())
    }

    fn intern(&mut self, text: impl Into<Cow<'a, str>>) -> Text {
        let texts = &mut self.summary.texts;
        *self.texts.entry(text.into()).or_insert_with_key(|text| {
            texts.push(text.to_string());
            Text(texts.len() as u32 - 1)
        })
    }

    fn finish(mut self) -> Parsed<ClassSummary> {
        let pool = &self.file.pool;
        for constant in &pool.0 {
            match *constant {
                Constant::Class(name) => self.referenced.extend(names::element_class(pool.text(name)?)),
                Constant::NameAndType(_, descriptor) | Constant::MethodType(descriptor) => {
                    self.referenced.extend(names::classes_in(pool.text(descriptor)?));
                }
                _ => {}
            }
        }
        self.referenced.extend(self.members.types.iter().chain(&self.file_only.types));
        self.referenced.remove(self.summary.name.as_str());
        let referenced = std::mem::take(&mut self.referenced);
        self.summary.referenced = referenced.into_iter().map(|class| self.intern(class)).collect();
        let annotation_types: BTreeSet<_> = self.members.annotation_types.iter().copied().collect();
        self.summary.annotation_types =
            annotation_types.into_iter().map(|class| self.intern(class)).collect();

        let mut summary = self.summary;
        summary.members = self.members.finish();
        summary.annotated = self.annotated.fingerprint();
        summary.file_only = self.file_only.fingerprint();
        if !summary.is_local() {
            summary.api = of_set(self.api);
            summary.constants = of_set(self.constants);
        }
        Ok(summary)
    }
}

/// Whether code in another file can name a member.
fn is_exported(member_flags: u16) -> bool {
    member_flags & (flags::PRIVATE | flags::SYNTHETIC) == 0
}

fn of_set(mut parts: Vec<Fingerprint>) -> Fingerprint {
    if parts.is_empty() {
        return Fingerprint::ABSENT;
    }
    parts.sort_unstable();
    Fingerprint::of(parts.iter().flat_map(|part| part.0.to_le_bytes()).collect::<Vec<_>>())
}
