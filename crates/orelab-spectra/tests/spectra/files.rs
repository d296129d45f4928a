//! Small files of each format.

use std::path::{Path, PathBuf};

use orelab_spectra::{Reader, Spectra, read};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str, content: impl AsRef<[u8]>) -> Spectra {
        Reader::new()
            .raw_signals(true)
            .read([self.write(name, content)])
            .unwrap()
            .into_single()
            .unwrap()
    }

    #[track_caller]
    pub fn refusal(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        read(self.write(name, content)).unwrap_err().to_string()
    }
}

/// Three bands from 999 nm. `reference` is the block's flag and value; version 1 has none.
pub fn asd(signature: &str, data_type: u8, target: f64, reference: Option<(u16, f64)>) -> Vec<u8> {
    let mut bytes = vec![0; 484];
    let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
    put(0, signature.as_bytes());
    put(3, b"outcrop");
    put(186, &[data_type]);
    put(191, &999_f32.to_le_bytes());
    put(195, &1_f32.to_le_bytes());
    put(199, &[2]);
    put(204, &3_u16.to_le_bytes());
    put(444, &1000_f32.to_le_bytes());
    put(448, &1830_f32.to_le_bytes());
    bytes.extend(target.to_le_bytes().repeat(3));
    if let Some((flag, white)) = reference {
        let description = b"panel 7";
        bytes.extend(
            [&flag.to_le_bytes()[..], &[0; 16], &7_u16.to_le_bytes(), description].concat(),
        );
        bytes.extend(white.to_le_bytes().repeat(3));
    }
    bytes
}

pub const SED: &str = "Comment: \nVersion: 2.0\nChannels: 3\nData:\n\
    Wvl\tNorm. DN (Ref.)\tNorm. DN (Target)\tReflect. %\n\
    900.0\t400\t2\t0.800\n910.0\t400\t120\t45.000\n920.0\t400\t130\t50.000\n";

pub const SIG: &str = "/*** Spectra Vista SIG Data ***/\nname= a.sig\ndata= \n\
    990,0  100,00  10,00  10,00\n1000,0  100,00  20,00  20,00\n1010,0  100,00  30,00  30,00\n\
    1000,0  100,00  40,00  40,00\n1010,0  100,00  50,00  50,00\n1020,0  100,00  60,00  60,00\n";

pub const ECOSTRESS: &str = "Name: Ochre\nSample No.: X-1\nOrigin: A hill,\nand its foot\n\
    X Units: Wavelength (micrometers)\nY Units:Reflectance (percent)\nNumber of X Values: 3\n\n\
    2.2100\t50.0000\n2.2000\t40.0000\n0.3510\t 0.5000\n";

/// The values are 10, 12, 14, 14, 14, -3, 5.
pub const JCAMP: &str = "##TITLE=clay\n##XUNITS=NANOMETERS\n##YUNITS=REFLECTANCE\n\
    ##YFACTOR=0.5 $$ halves\n##FIRSTX=400\n##LASTX=460\n##NPOINTS=7\n##XYDATA=(X++(Y..Y))\n\
    400A0KT%\n430A4TcQ\n460E\n##END=\n";

/// The header and the data of `rows` samples a metre apart. Sample 1 is masked, and has no class.
pub fn tsg(rows: usize) -> (String, Vec<u8>) {
    let samples: String =
        (0..rows).map(|n| format!("{n}:DH 7_{n}  T=1 D={n}.500000 H=DH 7\n")).collect();
    let header = format!(
        "[dimensions]\nsamples = {rows}\nbands = 3\n[band headers]\n0:Flags\n\
         1:Final Mask;0;1;2;-1\n2:Mineral;0;1;2;0\n[sample headers]\n{samples}\
         [class 0]\nname = Minerals\n0:Hematite\n[wavelength specs]\n380.000000 388.000000 nm\n"
    );
    let null = f32::from_bits(0xff7f_fffe);
    let spectra = (0..rows).flat_map(|n| [n as f32, 0.5, null]);
    let scalars = (0..rows).flat_map(|n| if n == 1 { [9.0, 0.0, null] } else { [9.0, 1.0, 0.0] });
    (header, spectra.chain(scalars).flat_map(f32::to_le_bytes).collect())
}
