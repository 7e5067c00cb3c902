; The Windows installer. packaging/windows_installer.py compiles it, and gives it these definitions:
;   VERSION, OUTFILE, and BUILT, the folder that holds station/, training/, the list of files and the pictures.
;   STATION_KB and TRAINING_KB, their sizes, and LONGEST, the length of the longest path within them.

; A 64-bit installer: a 32-bit Windows refuses it by itself, and no folder or registry key is redirected.
Target amd64-unicode
SetCompressor zlib ; LZMA makes the build and an old PC's installation several times slower
CRCCheck force
AllowSkipFiles off
ManifestDPIAware true
ManifestSupportedOS all
; An administrator is asked to elevate, and installs for everyone. Anyone else installs for themselves.
RequestExecutionLevel highest

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh
!include WordFunc.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Wangzhen"
!define OLDEST_BUILD 17763 ; Windows 10 1809, the first that Qt 6 runs on
!define MAX_PATH 259

; Exit codes, beside NSIS's own 1 (cancelled) and 2 (failed).
!define OLD_WINDOWS 3
!define IN_USE 4
!define NEWER_INSTALLED 5
!define NEEDS_ADMINISTRATOR 6
!define UNFIT_FOLDER 7
!define DOES_NOT_START 8

!macro Refuse code words
  DetailPrint "${words}"
  MessageBox MB_OK|MB_ICONSTOP "${words}" /SD IDOK
  SetErrorLevel ${code}
  Abort
!macroend
!define Refuse "!insertmacro Refuse"

Var Program ; $INSTDIR\program, which holds all that is installed
Var Everyone ; 1 if it is installed for every user of the PC
Var Installed ; the version that is there already
Var InstalledIn
Var Plan ; the welcome page's sentence on what is about to happen

Name "$(Wangzhen)"
OutFile "${OUTFILE}"
BrandingText "$(Wangzhen) ${VERSION}"
InstallDir "$PROGRAMFILES64\Wangzhen" ; Browse adds its last part to the folder that is chosen

!define MUI_ICON "${BUILT}/station/wangzhen.ico"
!define MUI_UNICON "${BUILT}/station/wangzhen.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BUILT}/side.bmp"
!define MUI_WELCOMEFINISHPAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_COMPONENTSPAGE_SMALLDESC

!define MUI_WELCOMEPAGE_TITLE "$(Wangzhen) ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_PAGE_CUSTOMFUNCTION_PRE DescribePlan
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_COMPONENTS
!define MUI_DIRECTORYPAGE_TEXT_TOP "$(ChooseFolder)"
!define MUI_PAGE_CUSTOMFUNCTION_PRE KeepFolder
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "$(Finished)"
!define MUI_FINISHPAGE_TEXT "$(WhereToStart)"
!define MUI_FINISHPAGE_TEXT_LARGE
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "$(OpenNow)"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenStation
!insertmacro MUI_PAGE_FINISH

!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(RecordsStay)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

!include words.nsh
!include program_folder.nsh
!include shortcuts.nsh
!include firewall.nsh

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "Wangzhen"
VIAddVersionKey /LANG=0 FileDescription "Wangzhen 望诊"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "Apache License 2.0"

!macro SearchPath action
  nsExec::Exec '"$Program\python\python.exe" -I -m wangzhen_search_path ${action} "$Program\bin" $Everyone'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Section "$(Station)" STATION
  SectionIn RO
  Call CheckFolder
  DetailPrint "$(Preparing)"
  Call AwaitClosing
  Call BeginNewProgram
  File /r "${BUILT}/station/*"
  WriteUninstaller "$Program.new\uninstall.exe"
SectionEnd

Section "$(Training)" TRAINING
  SetOutPath "$Program.new"
  File /r "${BUILT}/training/*"
SectionEnd

Section /o "$(Firewall)" FIREWALL
SectionEnd

Section
  Call TryNewProgram
  Call SwitchToNewProgram
  Call WriteEntry
  Call MakeShortcuts
  !insertmacro SearchPath add
  ${If} ${SectionIsSelected} ${FIREWALL}
    Call OpenFirewall
  ${Else}
    Call CloseFirewall
  ${EndIf}
  Call RemoveReplacedProgram
  Call RemoveOldPrograms
SectionEnd

!insertmacro MUI_FUNCTION_DESCRIPTION_BEGIN
  !insertmacro MUI_DESCRIPTION_TEXT ${STATION} "$(AboutStation)"
  !insertmacro MUI_DESCRIPTION_TEXT ${TRAINING} "$(AboutTraining)"
  !insertmacro MUI_DESCRIPTION_TEXT ${FIREWALL} "$(AboutFirewall)"
!insertmacro MUI_FUNCTION_DESCRIPTION_END

Section Uninstall
  Call un.AwaitClosing
  ${If} $InstalledIn == $INSTDIR
    !insertmacro SearchPath remove
    Call un.CloseFirewall
    Call un.RemoveShortcuts
    DeleteRegKey SHCTX "${ENTRY}"
  ${EndIf}
  SetOutPath $TEMP ; the current folder cannot be removed
  DetailPrint "$(Removing)"
  ${un.RemoveProgram} $Program
  ${un.RemoveProgram} "$Program.new"
  Call un.RemoveOldPrograms
  RMDir $INSTDIR
SectionEnd

!macro SharedFunctions un
  Function ${un}RefuseSecondSetup
    System::Call 'kernel32::CreateMutexW(p 0, i 0, w "Global\Wangzhen.Setup") p .r0 ?e'
    Pop $1
    ${If} $0 P= 0 ; another user's
    ${OrIf} $1 = 183 ; ERROR_ALREADY_EXISTS
      ${Refuse} ${IN_USE} "$(SecondSetup)"
    ${EndIf}
  FunctionEnd

  Function ${un}ChooseEveryone
    UserInfo::GetAccountType
    Pop $0
    ${If} $0 != Admin
      ${Refuse} ${NEEDS_ADMINISTRATOR} "$(NeedsAdministrator)"
    ${EndIf}
    StrCpy $Everyone 1
    SetShellVarContext all
  FunctionEnd
!macroend
!insertmacro SharedFunctions ""
!insertmacro SharedFunctions "un."

; As the last installation left it, unless the command line says /NAME=yes or /NAME=no.
!macro Select section name
  ReadRegStr $1 SHCTX "${ENTRY}" ${name}
  ClearErrors
  ${GetOptions} $CMDLINE "/${name}=" $0
  ${If} ${Errors}
    StrCpy $0 $1
  ${EndIf}
  ${If} $0 == yes
    !insertmacro SelectSection ${section}
  ${ElseIf} $0 == no
    !insertmacro UnselectSection ${section}
  ${ElseIf} $0 != ""
    ${Refuse} 2 "/${name}=$0: $(YesOrNo)"
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    ${Refuse} ${OLD_WINDOWS} "$(OldWindows)"
  ${EndIf}
  ${GetOptions} $CMDLINE /Lang= $0
  ${IfThen} $0 == en ${|} StrCpy $LANGUAGE ${LANG_ENGLISH} ${|}
  ${IfThen} $0 == zh ${|} StrCpy $LANGUAGE ${LANG_SIMPCHINESE} ${|}
  Call RefuseSecondSetup
  Call ChooseUsers
  ${If} $InstalledIn != ""
    StrCpy $INSTDIR $InstalledIn
    ReadRegStr $Installed SHCTX "${ENTRY}" DisplayVersion
    ${VersionCompare} $Installed "${VERSION}" $0
    ${If} $0 = 1
      ${Refuse} ${NEWER_INSTALLED} "$(NewerInstalled)"
    ${EndIf}
  ${ElseIf} $Everyone = 0
  ${AndIf} $INSTDIR == "$PROGRAMFILES64\Wangzhen" ; no /D was given
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Wangzhen"
  ${EndIf}
  !insertmacro Select ${TRAINING} Training
  !insertmacro Select ${FIREWALL} Firewall
  ${If} $Everyone = 0
    ${If} ${SectionIsSelected} ${FIREWALL}
      ${Refuse} ${NEEDS_ADMINISTRATOR} "$(FirewallNeedsAdministrator)"
    ${EndIf}
    SectionSetText ${FIREWALL} "" ; which hides it
  ${EndIf}
FunctionEnd

; An upgrade goes where the program is: of two versions on one PC, the older could not open the records.
Function ChooseUsers
  StrCpy $Everyone 0
  ReadRegStr $InstalledIn HKLM "${ENTRY}" InstallLocation
  ${If} $InstalledIn != ""
  ${AndIf} ${FileExists} "$InstalledIn\*.*"
    Call ChooseEveryone
    Return
  ${EndIf}
  ReadRegStr $InstalledIn HKCU "${ENTRY}" InstallLocation
  ${If} $InstalledIn != ""
  ${AndIf} ${FileExists} "$InstalledIn\*.*"
    Return
  ${EndIf}
  StrCpy $InstalledIn ""
  UserInfo::GetAccountType
  Pop $0
  ClearErrors
  ${GetOptions} $CMDLINE /CurrentUser $1
  ${If} ${Errors}
  ${AndIf} $0 == Admin
    Call ChooseEveryone
  ${EndIf}
FunctionEnd

Function un.onInit
  Call un.RefuseSecondSetup
  StrCpy $Program $INSTDIR ; the uninstaller's own folder
  ${GetParent} $Program $INSTDIR
  StrCpy $Everyone 0
  ReadRegStr $InstalledIn HKLM "${ENTRY}" InstallLocation
  ${If} $InstalledIn == $INSTDIR
    Call un.ChooseEveryone
  ${Else}
    ReadRegStr $InstalledIn HKCU "${ENTRY}" InstallLocation
  ${EndIf}
FunctionEnd

Function DescribePlan
  ${If} $Installed != ""
    StrCpy $Plan "$(PlanUpgrade)"
  ${ElseIf} $Everyone = 1
    StrCpy $Plan "$(PlanEveryone)"
  ${Else}
    StrCpy $Plan "$(PlanOneUser)"
  ${EndIf}
FunctionEnd

Function KeepFolder
  ${If} $InstalledIn != ""
    Abort
  ${EndIf}
FunctionEnd

Function NeededKB ; into $0
  StrCpy $0 ${STATION_KB}
  ${If} ${SectionIsSelected} ${TRAINING}
    IntOp $0 $0 + ${TRAINING_KB}
  ${EndIf}
FunctionEnd

Function WriteEntry
  WriteRegStr SHCTX "${ENTRY}" DisplayName "$(EntryName)"
  WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$Program\wangzhen.ico"
  WriteRegStr SHCTX "${ENTRY}" Publisher Wangzhen
  WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${ENTRY}" UninstallString '"$Program\uninstall.exe"'
  WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"$Program\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
  Call NeededKB
  WriteRegDWORD SHCTX "${ENTRY}" EstimatedSize $0
  ${If} ${SectionIsSelected} ${TRAINING}
    WriteRegStr SHCTX "${ENTRY}" Training yes
  ${Else}
    WriteRegStr SHCTX "${ENTRY}" Training no
  ${EndIf}
FunctionEnd

Function .onInstFailed
  SetOutPath $TEMP
  ${RemoveProgram} "$Program.new"
FunctionEnd
