// These tests of the ordinary suite take other branches of the code on Windows.
import '../unit/disk.test';
import '../unit/terminalCommand.test';
import '../unit/windowsPaths.test';
