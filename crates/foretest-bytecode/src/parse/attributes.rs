//! Sorts the attributes of a class or member by who can see them, and hashes them.

use super::class_file::{Attribute, ClassFile, read_attributes};
use super::digest::Digest;
use super::reader::{Malformed, Parsed, Reader};
use crate::names;

/// A declaration's attributes.
pub(super) struct Declared<'a> {
    /// Annotations, generic signatures and the like, which reflection sees.
    pub(super) visible: Digest<'a>,
    /// Reflection sees these too, but renaming a parameter does not change what a method does.
    pub(super) parameter_names: Digest<'a>,
    /// What only compilers and other readers of the file see.
    pub(super) invisible: Digest<'a>,
}

impl<'a> Declared<'a> {
    pub(super) fn read(file: &'a ClassFile<'a>, attributes: &[Attribute<'a>]) -> Parsed<Self> {
        let digest = || Digest::new(file);
        let mut declared = Self { visible: digest(), parameter_names: digest(), invisible: digest() };
        attributes.iter().try_for_each(|attribute| declared.add(attribute))?;
        Ok(declared)
    }

    pub(super) fn is_annotated(&self) -> bool {
        !self.visible.annotation_types.is_empty()
    }

    fn add(&mut self, attribute: &Attribute<'a>) -> Parsed<()> {
        type Read<'a> = fn(&mut Digest<'a>, &mut Reader<'a>) -> Parsed<()>;
        let (digest, read): (_, Read<'a>) = match attribute.name {
            b"Signature" => (&mut self.visible, signature),
            b"Exceptions" | b"PermittedSubclasses" => (&mut self.visible, classes),
            b"AnnotationDefault" => (&mut self.visible, element_value),
            b"RuntimeVisibleAnnotations" => (&mut self.visible, annotations),
            b"RuntimeVisibleParameterAnnotations" => (&mut self.visible, parameter_annotations),
            b"RuntimeVisibleTypeAnnotations" => (&mut self.visible, type_annotations),
            b"Record" => (&mut self.visible, record_components),
            b"MethodParameters" => (&mut self.parameter_names, parameters),
            b"RuntimeInvisibleAnnotations" => (&mut self.invisible, annotations),
            b"RuntimeInvisibleParameterAnnotations" => (&mut self.invisible, parameter_annotations),
            b"RuntimeInvisibleTypeAnnotations" => (&mut self.invisible, type_annotations),
            // These are read elsewhere, or follow from what is.
            b"Code" | b"ConstantValue" | b"BootstrapMethods" | b"InnerClasses" | b"EnclosingMethod"
            | b"NestHost" | b"NestMembers" => return Ok(()),
            // A comment or a moved line can change these.
            b"SourceFile" | b"SourceDebugExtension" | b"Deprecated" => return Ok(()),
            _ => (&mut self.invisible, unknown),
        };
        digest.bytes(attribute.name);
        read(digest, &mut { attribute.content })
    }
}

fn unknown(digest: &mut Digest<'_>, reader: &mut Reader<'_>) -> Parsed<()> {
    digest.bytes(reader.0);
    Ok(())
}

fn each<'a>(
    digest: &mut Digest<'a>,
    reader: &mut Reader<'a>,
    entry: impl Fn(&mut Digest<'a>, &mut Reader<'a>) -> Parsed<()>,
) -> Parsed<()> {
    let count = reader.u16()?;
    digest.number(count);
    (0..count).try_for_each(|_| digest.nested(|digest| entry(digest, reader)))
}

fn name(digest: &mut Digest<'_>, reader: &mut Reader<'_>) -> Parsed<()> {
    digest.bytes(digest.file.pool.bytes(reader.u16()?)?);
    Ok(())
}

fn signature(digest: &mut Digest<'_>, reader: &mut Reader<'_>) -> Parsed<()> {
    digest.signature(digest.file.pool.text(reader.u16()?)?);
    Ok(())
}

fn classes(digest: &mut Digest<'_>, reader: &mut Reader<'_>) -> Parsed<()> {
    for class in reader.table(Reader::u16)? {
        // A sealed enum permits its constants' bodies, which belong to its initialiser.
        digest.bytes(&*names::without_numbers(digest.file.pool.class(class)?));
        digest.check_size()?;
    }
    Ok(())
}

fn parameters(digest: &mut Digest<'_>, reader: &mut Reader<'_>) -> Parsed<()> {
    for _ in 0..reader.u8()? {
        let name = reader.u16()?;
        digest.bytes(if name == 0 { &[] } else { digest.file.pool.bytes(name)? });
        digest.number(reader.u16()?);
    }
    Ok(())
}

fn record_components<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    each(digest, reader, |digest, reader| {
        name(digest, reader)?;
        signature(digest, reader)?;
        let attributes = read_attributes(reader, &digest.file.pool)?;
        if attributes.iter().any(|attribute| attribute.name == b"Record") {
            return Err(Malformed("a record component has components"));
        }
        digest.include(&Declared::read(digest.file, &attributes)?.visible);
        Ok(())
    })
}

fn annotations<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    each(digest, reader, annotation)
}

fn parameter_annotations<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    (0..reader.u8()?).try_for_each(|_| annotations(digest, reader))
}

fn type_annotations<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    each(digest, reader, |digest, reader| {
        let target = reader.u8()?;
        digest.number(target);
        // Targets inside code are out of place here, but older compilers put them on methods.
        let target_length = match target {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            0x10..=0x12 | 0x17 | 0x42..=0x46 => 2,
            0x47..=0x4B => 3,
            0x40 | 0x41 => 6 * usize::from(reader.u16()?),
            _ => return Err(Malformed("a type annotation has an unknown target")),
        };
        digest.bytes(reader.take(target_length)?);
        let path_length = reader.u8()?;
        digest.bytes(reader.take(2 * usize::from(path_length))?);
        annotation(digest, reader)
    })
}

fn annotation<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    let descriptor = digest.file.pool.text(reader.u16()?)?;
    digest.signature(descriptor);
    digest.annotation_types.extend(names::classes_in(descriptor));
    each(digest, reader, |digest, reader| {
        name(digest, reader)?;
        element_value(digest, reader)
    })
}

fn element_value<'a>(digest: &mut Digest<'a>, reader: &mut Reader<'a>) -> Parsed<()> {
    let tag = reader.u8()?;
    digest.number(tag);
    match tag {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' => digest.constant(reader.u16()?),
        b'e' => signature(digest, reader).and_then(|()| name(digest, reader)),
        b'c' => signature(digest, reader),
        b'@' => annotation(digest, reader),
        b'[' => each(digest, reader, element_value),
        _ => Err(Malformed("an annotation has an unknown kind of value")),
    }
}
