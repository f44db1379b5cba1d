; The Windows installer. It installs for one user, and needs no administrator.
; windows.py defines VERSION, BUILD, OUTPUT, KILOBYTES, COMPRESSOR and PYTHON_LIBRARY.

Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 32
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh

!define TITLE "Bandit Workbench"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\BanditWorkbench"
!define FILE_TYPE "BanditWorkbench.File"
!define ICON "$INSTDIR\bandit-workbench.ico"
; pythonw opens no console. With -I, no other Python can put its libraries in place of the app's.
!define PROGRAM "$INSTDIR\pythonw.exe"
!define ARGUMENTS "-I -m workbench --desktop"

Name "${TITLE}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${TITLE}"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText "${TITLE} ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${TITLE}"
VIAddVersionKey FileDescription "${TITLE} Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "Free software under the MIT licence"

!define MUI_ICON "${BUILD}/python/bandit-workbench.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BUILD}/banner.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install ${TITLE}"
!define MUI_WELCOMEPAGE_TEXT "This installs version ${VERSION} for you alone. It needs no \
  administrator, and it changes no Python that you may have.$\n$\nAn earlier version is replaced. \
  Your settings, answers and files are kept."
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_TITLE "${TITLE} is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open it now"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenApp
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your settings, answers and files are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows cannot replace a program that is running. A silent run gives up, with status 2.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "$INSTDIR\${PYTHON_LIBRARY}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PYTHON_LIBRARY}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${TITLE} is open. Close it, and press Retry." \
      /SD IDCANCEL IDRETRY +3
    SetErrorLevel 2
    Quit
  ${Loop}
!macroend

!macro ChangePath how
  nsExec::Exec '"$INSTDIR\python.exe" -I -B "$INSTDIR\user_path.py" ${how}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

; The app joins the list "Open with" for these files. It never replaces the user's choice.
!macro ForEachSuffix instruction value
  ${instruction} HKCU "Software\Classes\.toml\OpenWithProgids" "${FILE_TYPE}" ${value}
  ${instruction} HKCU "Software\Classes\.md\OpenWithProgids" "${FILE_TYPE}" ${value}
  ${instruction} HKCU "Software\Classes\.csv\OpenWithProgids" "${FILE_TYPE}" ${value}
  ${instruction} HKCU "Software\Classes\.xlsx\OpenWithProgids" "${FILE_TYPE}" ${value}
!macroend

Section "${TITLE}"
  SectionIn RO
  !insertmacro WaitUntilClosed
  ${If} ${FileExists} "$INSTDIR\uninstall.exe"
    DetailPrint "Removing the earlier version"
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR' $0
    ${If} $0 == 2 ; it is open, with another version of Python
      Abort "${TITLE} is open. Close it, and install again."
    ${EndIf}
  ${EndIf}

  ; The uninstaller comes first, so that it can also clear up an install that was cut short.
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" DisplayName "${TITLE}"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
  File /r "${BUILD}/python/*"

  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\Application" ApplicationName "${TITLE}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\Application" ApplicationIcon "${ICON}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" ${ARGUMENTS} "%1"'
  !insertmacro ForEachSuffix WriteRegStr '""'

  SetOutPath "$DOCUMENTS" ; the shortcut starts there, and so does the first Save
  CreateShortcut "$SMPROGRAMS\${TITLE}.lnk" "${PROGRAM}" "${ARGUMENTS}" "${ICON}"
SectionEnd

Section /o "The command, for a terminal (adds to PATH)" COMMAND_SECTION
  !insertmacro ChangePath add
  WriteRegDWORD HKCU "${ENTRY}" OnPath 1
SectionEnd

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    MessageBox MB_OK|MB_ICONSTOP "${TITLE} needs Windows 10 (version 1809) or later." /SD IDOK
    Abort
  ${EndIf}
  ; An upgrade keeps the earlier choice. A silent install asks for the command with /PATH.
  ReadRegDWORD $0 HKCU "${ENTRY}" OnPath
  ${GetParameters} $1
  ClearErrors
  ${GetOptions} $1 "/PATH" $2
  ${IfNot} ${Errors}
  ${OrIf} $0 == 1
    !insertmacro SelectSection ${COMMAND_SECTION}
  ${EndIf}
FunctionEnd

Function OpenApp
  Exec '"${PROGRAM}" ${ARGUMENTS}'
FunctionEnd

Section Uninstall
  !insertmacro WaitUntilClosed
  !insertmacro ChangePath remove
  Delete "$SMPROGRAMS\${TITLE}.lnk"
  !insertmacro ForEachSuffix DeleteRegValue ""
  DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
  !include "${BUILD}/deletions.nsh"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
