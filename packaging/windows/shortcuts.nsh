; The Start menu's two entries and the desktop's icon.

!include Win\COM.nsh
!include Win\Propkey.nsh

; The file $R0, with the arguments $R1. The taskbar pins and groups a window by the id $R2, which
; wangzhen_start.py gives the process too. NSIS's own CreateShortcut cannot set one.
Function MakeShortcut
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IShellLink} r0 ""
  ${IfThen} $0 P= 0 ${|} Return ${|}
  StrCpy $1 "$Program\python\pythonw.exe"
  ${IShellLink::SetPath} $0 "(r1)"
  ${IShellLink::SetArguments} $0 "(R1)"
  StrCpy $1 "$Program\wangzhen.ico"
  ${IShellLink::SetIconLocation} $0 "(r1, 0)"
  StrCpy $1 "$(Purpose)"
  ${IShellLink::SetDescription} $0 "(r1)"
  ${IShellLink::SetWorkingDirectory} $0 '("%USERPROFILE%")' ; where the file dialogs begin
  ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
  ${If} $1 P<> 0
    System::Call "*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p .r2"
    System::Call "*(&w128 R2) p .r3"
    System::Call "*(&i2 ${VT_LPWSTR}, &i6 0, p r3, p 0) p .r4" ; a PROPVARIANT
    ${IPropertyStore::SetValue} $1 "(r2, r4)"
    ${IPropertyStore::Commit} $1 ""
    ${IUnknown::Release} $1 ""
    System::Free $2
    System::Free $3
    System::Free $4
  ${EndIf}
  ${IUnknown::QueryInterface} $0 '("${IID_IPersistFile}", .r1)'
  ${IPersistFile::Save} $1 "(R0, 1)"
  ${IUnknown::Release} $1 ""
  ${IUnknown::Release} $0 ""
FunctionEnd

; An upgrade leaves a shortcut as it is, because someone may have added --data to it.
!macro KeepOrMake key folder name arguments id
  ReadRegStr $R0 SHCTX "${ENTRY}" ${key}
  ${If} $InstalledIn == ""
  ${OrIf} $R0 == ""
  ${OrIfNot} ${FileExists} $R0
    StrCpy $R0 "${folder}\${name}.lnk"
    StrCpy $R1 "-I -m wangzhen_start${arguments}"
    StrCpy $R2 ${id}
    CreateDirectory "${folder}"
    Call MakeShortcut
    WriteRegStr SHCTX "${ENTRY}" ${key} $R0
  ${EndIf}
!macroend

Function MakeShortcuts
  !insertmacro KeepOrMake MenuShortcut $SMPROGRAMS "$(Wangzhen)" "" Wangzhen.Station
  !insertmacro KeepOrMake PracticeShortcut $SMPROGRAMS "$(Practice)" " --practice" Wangzhen.Practice
  !insertmacro KeepOrMake DesktopShortcut $DESKTOP "$(Wangzhen)" "" Wangzhen.Station
FunctionEnd

!macro RemoveShortcut key
  ReadRegStr $0 SHCTX "${ENTRY}" ${key}
  ${IfThen} $0 != "" ${|} Delete $0 ${|}
!macroend

Function un.RemoveShortcuts
  !insertmacro RemoveShortcut MenuShortcut
  !insertmacro RemoveShortcut PracticeShortcut
  !insertmacro RemoveShortcut DesktopShortcut
FunctionEnd

; Through Explorer, so that it runs as whoever sits at the PC. Under the account of an administrator who only
; typed a password for this setup, it would begin records where the nurse never finds them.
Function OpenStation
  ReadRegStr $0 SHCTX "${ENTRY}" DesktopShortcut
  Exec '"$WINDIR\explorer.exe" "$0"'
FunctionEnd
