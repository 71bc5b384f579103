//! JaCoCo's `.exec` files, in the format that it has had since 0.7.5.

const HEADER: [u8; 5] = [0x01, 0xc0, 0xc0, 0x10, 0x07];
const SESSION: u8 = 0x10;
const CLASS: u8 = 0x11;

/// The probes of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassProbes {
    /// JaCoCo's checksum of the class's bytes.
    pub id: u64,
    /// Its internal name.
    pub name: String,
    /// How many probes it has.
    pub count: u32,
    /// A bit for each, the lowest first.
    pub bits: Vec<u8>,
}

/// A file with one session. Its times are in milliseconds since 1970.
pub fn encode(began: i64, ended: i64, classes: &[ClassProbes]) -> Vec<u8> {
    let mut file = HEADER.to_vec();
    file.push(SESSION);
    put_text(&mut file, "foretest");
    file.extend(began.to_be_bytes());
    file.extend(ended.to_be_bytes());
    for class in classes {
        file.push(CLASS);
        file.extend(class.id.to_be_bytes());
        put_text(&mut file, &class.name);
        let mut count = class.count;
        while count >= 0x80 {
            file.push(count as u8 | 0x80);
            count >>= 7;
        }
        file.push(count as u8);
        file.extend(&class.bits);
    }
    file
}

fn put_text(file: &mut Vec<u8>, text: &str) {
    let bytes = cesu8::to_java_cesu8(text);
    file.extend((bytes.len() as u16).to_be_bytes());
    file.extend(&*bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_above_127_takes_two_bytes() {
        let class = ClassProbes { id: 7, name: "a/É".into(), count: 130, bits: vec![1; 17] };
        let expected = [&[0x11, 0, 0, 0, 0, 0, 0, 0, 7, 0, 4][..], "a/É".as_bytes(), &[0x82, 1], &[1; 17]];
        assert!(encode(0, 0, &[class]).ends_with(&expected.concat()));
    }
}
