; The folder `program`, and replacing it as a whole.
;
; A new version is unpacked into `program.new` and tried there. Only then do two renames put it in the old one's
; place. Nothing is deleted but what the folder's own list names, so whatever else lies there survives.

!define LIST "installed-files.txt"
!define SPARE_MB 200

Var Old ; where the version that is replaced goes
Var Outcome ; the exit code, once the new version is in place

!define RemoveProgram '!insertmacro RemoveProgram ""'
!define un.RemoveProgram '!insertmacro RemoveProgram "un."'
!macro RemoveProgram un folder
  StrCpy $R0 "${folder}"
  Call ${un}RemoveListed
!macroend

!macro ForEachName pattern handle name
  FindFirst ${handle} ${name} "${pattern}"
  ${DoWhile} ${name} != ""
    ${If} ${name} != "."
    ${AndIf} ${name} != ".."
!macroend
!macro NextName handle name
    ${EndIf}
    FindNext ${handle} ${name}
  ${Loop}
  FindClose ${handle}
!macroend

!macro ProgramFunctions un
  ; The folder $R0. The list stays for as long as anything else does, to mark the folder as ours.
  Function ${un}RemoveListed
    ${IfNot} ${FileExists} "$R0\${LIST}"
      Return
    ${EndIf}
    SetDetailsPrint none
    FileOpen $R1 "$R0\${LIST}" r
    ${Do}
      FileReadUTF16LE $R1 $R2
      StrCpy $R2 $R2 -1 ; without the line's end
      ${IfThen} $R2 == "" ${|} ${Break} ${|}
      StrCpy $R3 $R2 "" -1
      ${If} $R3 == "\"
        RMDir /r "$R0\$R2__pycache__" ; Python and numba add to it as they run
        RMDir "$R0\$R2"
      ${Else}
        Delete "$R0\$R2"
      ${EndIf}
    ${Loop}
    FileClose $R1
    StrCpy $R3 0
    !insertmacro ForEachName "$R0\*" $R1 $R2
      IntOp $R3 $R3 + 1
    !insertmacro NextName $R1 $R2
    ${If} $R3 = 1
      Delete "$R0\${LIST}"
      RMDir $R0
    ${EndIf}
    SetDetailsPrint both
  FunctionEnd

  Function ${un}RemoveOldPrograms
    !insertmacro ForEachName "$Program.old*" $R4 $R5
      !insertmacro RemoveProgram "${un}" "$INSTDIR\$R5"
    !insertmacro NextName $R4 $R5
  FunctionEnd

  ; Windows lets nobody write to a program that runs, in whichever user's session.
  Function ${un}IsRunning ; into $0
    StrCpy $0 0
    !insertmacro ForEachName "$Program\python\python*.exe" $R1 $R2
      System::Call 'kernel32::CreateFileW(w "$Program\python\$R2", i 0x40000000, i 7, p 0, i 3, i 0, p 0) p .r1 ?e'
      Pop $2
      ${If} $1 <> -1
        System::Call 'kernel32::CloseHandle(p r1)'
      ${ElseIf} $2 = 32 ; ERROR_SHARING_VIOLATION
        StrCpy $0 1
      ${EndIf}
    !insertmacro NextName $R1 $R2
  FunctionEnd

  Function ${un}AwaitClosing
    ${Do}
      ${For} $3 1 6 ; a window that has just closed may still be finishing its backup
        Call ${un}IsRunning
        ${IfThen} $0 = 0 ${|} Return ${|}
        Sleep 500
      ${Next}
    ${LoopWhile} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDRETRY`
    SetErrorLevel ${IN_USE}
    Abort "$(NothingChanged)"
  FunctionEnd
!macroend
!insertmacro ProgramFunctions ""
!insertmacro ProgramFunctions "un."

!macro RefuseForeign folder
  ${IfNot} ${FileExists} "${folder}\${LIST}"
    RMDir "${folder}" ; if it is empty
    ${If} ${FileExists} "${folder}"
      StrCpy $0 "${folder}"
      ${Refuse} ${UNFIT_FOLDER} "$(ForeignFolder)"
    ${EndIf}
  ${EndIf}
!macroend

Function CheckFolder
  StrCpy $Program "$INSTDIR\program"
  StrLen $0 "$Program.old00\"
  IntOp $0 $0 + ${LONGEST}
  ${If} $0 > ${MAX_PATH}
    ${Refuse} ${UNFIT_FOLDER} "$(LongFolder)"
  ${EndIf}
  !insertmacro RefuseForeign $Program
  !insertmacro RefuseForeign "$Program.new"
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    ${Refuse} ${UNFIT_FOLDER} "$(ReadOnlyFolder)"
  ${EndIf}
  Delete $0
  SetErrorLevel 0 ; an earlier choice of folder may have been refused
FunctionEnd

Function BeginNewProgram
  ${RemoveProgram} "$Program.new" ; of a setup that was cut off
  System::Call 'kernel32::GetDiskFreeSpaceExW(w "$INSTDIR\", *l .r1, p 0, p 0) i .r2'
  System::Int64Op $1 / 1048576
  Pop $1
  Call NeededKB
  IntOp $0 $0 / 1024
  IntOp $0 $0 + ${SPARE_MB}
  ${If} $2 <> 0
  ${AndIf} $1 < $0
    ${Refuse} ${UNFIT_FOLDER} "$(FullDisk)"
  ${EndIf}
  SetErrorLevel 2 ; until the new program is in place
  DetailPrint "$(Copying)"
  SetDetailsPrint none
  SetOutPath "$Program.new"
  File "${BUILT}/${LIST}"
FunctionEnd

!macro Try folder ; $0 is 0 if it starts
  nsExec::ExecToLog /TIMEOUT=300000 '"${folder}\python\python.exe" -I -m wangzhen_trial'
  Pop $0
!macroend

; A virus scanner may have taken a file away, or this Windows may lack something that the new version needs.
Function TryNewProgram
  SetOutPath $TEMP ; the current folder cannot be renamed
  SetDetailsPrint both
  DetailPrint "$(Trying)"
  StrCpy $Outcome 0
  !insertmacro Try "$Program.new"
  ${If} $0 != 0
    !insertmacro Try $Program
    ${If} $0 == 0
      ${Refuse} ${DOES_NOT_START} "$(OldOneKept)"
    ${EndIf}
    ; With nothing to lose it is installed all the same, and works once the cause is put right.
    MessageBox MB_OK|MB_ICONEXCLAMATION "$(DoesNotStart)" /SD IDOK
    StrCpy $Outcome ${DOES_NOT_START}
  ${EndIf}
FunctionEnd

; Sets the error flag if either folder is held open, and then leaves both as they were.
Function Swap
  ClearErrors
  ${If} ${FileExists} $Program
    Rename $Program $Old
    ${If} ${Errors}
      SetErrors
      Return
    ${EndIf}
  ${EndIf}
  Rename "$Program.new" $Program
  ${If} ${Errors}
    Rename $Old $Program
    SetErrors
  ${EndIf}
FunctionEnd

Function SwitchToNewProgram
  StrCpy $R3 0
  ${Do}
    IntOp $R3 $R3 + 1
    StrCpy $Old "$Program.old$R3"
  ${LoopWhile} ${FileExists} $Old
  ${Do}
    ${For} $R3 1 30 ; a virus scanner holds new files for a while
      Call AwaitClosing ; someone may have opened it meanwhile
      Call Swap
      ${IfNot} ${Errors}
        SetErrorLevel $Outcome
        Return
      ${EndIf}
      Sleep 1000
    ${Next}
  ${LoopWhile} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(FolderHeld)" /SD IDCANCEL IDRETRY`
  SetErrorLevel ${IN_USE}
  Abort "$(NothingChanged)"
FunctionEnd

; What someone kept in the folder beside the program stays at its path.
Function RemoveReplacedProgram
  ${IfNotThen} ${FileExists} $Old ${|} Return ${|}
  DetailPrint "$(RemovingOld)"
  ${RemoveProgram} $Old
  !insertmacro ForEachName "$Old\*" $R4 $R5
    Rename "$Old\$R5" "$Program\$R5" ; which fails for a name that the new version has
  !insertmacro NextName $R4 $R5
FunctionEnd
